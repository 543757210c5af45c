// What the admin can do to players, battles and the rules. Each asks first, and resolves with whether it was done.
// Each names its target by a key that outlasts a restart, since a dialog may stay open over one.

import { explain, get, send } from './api.js';
import { el, untrusted } from './dom.js';
import { ask } from './widgets/dialog.js';
import { playerName, sceneName } from './widgets/labels.js';
import { toast } from './widgets/toast.js';

/** @import {Mode, PlayerRecord, Scene, Somebody, Status} from './types.js' */

const maxMessageBytes = 400;

function messageField() {
  const field = el('input', { name: 'message', autocomplete: 'off' });
  field.addEventListener('input', () => {
    const sizeBytes = new TextEncoder().encode(field.value).length;
    const fitting = Math.floor(field.value.length * maxMessageBytes / sizeBytes);
    field.setCustomValidity(sizeBytes > maxMessageBytes ? `This is too long. About ${fitting} such letters fit.` : '');
  });
  return el('label', 'field', 'Message to the player (optional)', field);
}

/** @param {Somebody} who */
export const kick = (who) => ask({
  title: ['Kick ', playerName(who), '?'],
  body: [el('p', {}, 'They are disconnected and leave their battle, but may join again.'), messageField()],
  verb: 'Kick',
  done: 'The player was kicked.',
  gone: 'No longer here. Nobody was kicked.',
  act: (form) => send('POST', `players/${who.player}/kick`, { message: form.get('message') }),
});

const waysToShutOut = {
  key: 'renew the key as well. That shuts out everybody beyond your own networks who lacks the new join string',
  password: 'change the password as well',
  open: 'stop admitting anybody who finds the server',
};

/** @param {Somebody} who */
export async function ban(who) {
  /** @type {[PlayerRecord, Status]} */
  let known;
  try {
    known = await Promise.all([get(`players/${who.player}`), get('status')]);
  } catch (error) {
    toast(explain(error), 'bad');
    return false;
  }
  const [{ bannable_address: address, tag }, { admission, players }] = known;
  const neighbours = players.filter((p) => p.player !== who.player && p.address.startsWith(`${address}:`)).length;
  return ask({
    title: ['Ban ', playerName({ name: who.name, tag }), '?'],
    body: [
      el('p', {}, 'They are disconnected, and their player ID is refused until you lift the ban.'),
      el('p', {}, `Anybody can make a new ID. To keep out somebody who would, ${waysToShutOut[admission]}.`),
      messageField(),
      address && el('label', 'choice', el('input', { type: 'checkbox', name: 'by_address' }),
        el('span', {}, `Bar their address too, ${address}`,
          el('small', {}, neighbours ? 'Another player shares it, and could not come back after leaving.' : 'That keeps out everybody who shares it, until it changes.'))),
    ],
    verb: 'Ban',
    done: 'The player was banned.',
    act: (form) => send('POST', 'bans', { player: who.player, message: form.get('message'), by_address: form.has('by_address') }),
  });
}

/** @param {Somebody} who */
export const unban = (who) => ask({
  title: ['Lift the ban on ', playerName({ name: who.name || who.player, tag: who.tag }), '?'],
  body: [el('p', {}, 'They may join again at once.')],
  verb: 'Lift ban',
  done: 'The ban was lifted.',
  act: () => send('DELETE', `bans/${encodeURIComponent(who.player)}`),
});

/** @param {Scene} scene */
export const endBattle = (scene) => ask({
  title: [`End battle ${scene.id}, `, untrusted(sceneName(scene)), '?'],
  body: [
    el('p', {}, 'It stops for everybody now, and its result is stored as aborted.'),
    el('fieldset', {}, el('legend', {}, 'Winner'),
      ...[['', 'Nobody'], ['attackers', 'Attackers'], ['defenders', 'Defenders']].map(([value, label]) =>
        el('label', 'choice', el('input', { type: 'radio', name: 'winner', value, checked: !value }), label))),
  ],
  verb: 'End battle',
  done: 'The battle was ended.',
  gone: 'No longer here. This battle is over, and no other was ended.',
  act: (form) => send('POST', `battles/${scene.key}/end`, { winner: form.get('winner') }),
});

const modeEffects = {
  enforce: 'Moves and hits that break a rule are refused again, in running battles too.',
  observe: 'Moves and hits that break a rule are reported but let pass, in running battles too. Cheats will work.',
};

/** @param {Mode} mode */
export const switchMode = (mode) => ask({
  title: [`Switch to ${mode}?`],
  body: [el('p', {}, `${modeEffects[mode]} This lasts until the server stops or restarts. To keep it, change the mode in the settings.`)],
  verb: 'Switch',
  done: `The server now ${mode}s the rules.`,
  act: () => send('PUT', 'mode', { mode }),
});
