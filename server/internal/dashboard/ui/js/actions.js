// What the admin can do to the server. Each asks first, and resolves with whether it was done.

import { send } from './api.js';
import { el, untrusted } from './dom.js';
import { ask } from './widgets/dialog.js';

/** @import {Ban, Mode, Player, Scene} from './types.js' */

const messageField = () => el('label', 'field', 'Message to the player (optional)', el('input', { name: 'message', maxlength: 200, autocomplete: 'off' }));

/** @param {Player} player */
export const kick = (player) => ask({
  title: ['Kick ', untrusted(player.name), '?'],
  body: [el('p', {}, 'They are disconnected and leave their battle, but may join again.'), messageField()],
  verb: 'Kick',
  done: 'The player was kicked.',
  act: (form) => send('POST', `players/${player.client}/kick`, { message: form.get('message') }),
});

/** @param {Player} player */
export const ban = (player) => ask({
  title: ['Ban ', untrusted(player.name), '?'],
  body: [
    el('p', {}, 'They are disconnected and kept out until you lift the ban, even after a restart.'),
    messageField(),
    player.address && el('label', 'choice', el('input', { type: 'checkbox', name: 'by_address' }),
      el('span', {}, 'Bar their IP address too', el('small', {}, 'That keeps out everybody who shares it.'))),
  ],
  verb: 'Ban',
  done: 'The player was banned.',
  act: (form) => send('POST', 'bans', { player: player.player, message: form.get('message'), by_address: form.has('by_address') }),
});

/** @param {Ban} entry */
export const unban = (entry) => ask({
  title: ['Lift the ban on ', untrusted(entry.name || entry.player), '?'],
  body: [el('p', {}, 'They may join again at once.')],
  verb: 'Lift ban',
  done: 'The ban was lifted.',
  act: () => send('DELETE', `bans/${encodeURIComponent(entry.player)}`),
});

/** @param {Scene} scene */
export const endBattle = (scene) => ask({
  title: [`End battle ${scene.id}?`],
  body: [
    el('p', {}, 'It stops for everybody now, and its result is stored as aborted.'),
    el('fieldset', {}, el('legend', {}, 'Winner'),
      ...[['', 'Nobody'], ['attackers', 'Attackers'], ['defenders', 'Defenders']].map(([value, label]) =>
        el('label', 'choice', el('input', { type: 'radio', name: 'winner', value, checked: !value }), label))),
  ],
  verb: 'End battle',
  done: 'The battle was ended.',
  act: (form) => send('POST', `battles/${scene.id}/end`, { winner: form.get('winner') }),
});

const modeEffects = {
  enforce: 'Moves and hits that break a rule are refused again, in running battles too.',
  observe: 'Moves and hits that break a rule are reported but let pass, in running battles too. Cheats will work.',
};

/** @param {Mode} mode */
export const switchMode = (mode) => ask({
  title: [`Switch to ${mode}?`],
  body: [el('p', {}, `${modeEffects[mode]} This lasts until the server stops.`)],
  verb: 'Switch',
  done: `The server now ${mode}s the rules.`,
  act: () => send('PUT', 'mode', { mode }),
});
