// What the admin can do about who gets in. Each asks first, and resolves with whether it was done.

import { send } from './api.js';
import { el } from './dom.js';
import { ask } from './widgets/dialog.js';

/** @import {Status} from './types.js' */

/** @type {Record<Status['admission'], [title: string, meaning: string]>} */
export const admissions = {
  key: ['Whoever has the join string', 'On this machine, your local network or your VPN, the address is enough. Others need the whole join string, which has a key.'],
  password: ['Whoever has the password', 'Send it along with the join string. It is needed on your own network too.'],
  open: ['Anybody', 'Whoever finds the port can join, with no key or password.'],
};

/** @param {Status['admission']} present */
export function changeAdmission(present) {
  const password = el('input', { type: 'password', name: 'password', required: true, autocomplete: 'new-password' });
  const passwordField = el('label', 'field', 'New password', password);
  /** @param {string} chosen */
  const choose = (chosen) => { passwordField.hidden = password.disabled = chosen !== 'password'; };
  choose(present);
  return ask({
    title: ['Who can join?'],
    body: [
      ...Object.entries(admissions).map(([value, [title, meaning]]) => el('label', 'choice',
        el('input', { type: 'radio', name: 'admission', value, checked: value === present, change: () => choose(value) }),
        el('span', {}, title, el('small', {}, meaning)))),
      passwordField,
      el('p', {}, 'This is saved, and applies at once. Players who are here stay.'),
    ],
    verb: 'Save',
    tone: 'primary',
    done: 'Saved. Send your friends the present join string.',
    act(form) {
      const chosen = form.get('admission');
      // Only what must change is sent, since a flag may have fixed the other.
      return send('PATCH', 'settings', {
        ...([present, chosen].includes('password') && { password: form.get('password') }),
        ...([present, chosen].includes('open') && { open: chosen === 'open' }),
      });
    },
  });
}

export const renewKey = () => ask({
  title: ['Renew the key?'],
  body: [el('p', {}, 'Old join strings then admit nobody from outside your own networks. Players who are here stay, so kick whoever should go, and send the others the new string.')],
  verb: 'Renew',
  done: 'The join string has a new key.',
  act: () => send('POST', 'admission-key'),
});

/** @param {boolean} on @param {Status['admission']} admission */
export const switchInternet = (on, admission) => ask({
  title: [on ? 'Open the server to the internet?' : "Close the router's port?"],
  body: [
    el('p', {}, on
      ? `Your router is asked to open the game's port, and nothing else. Who can join: ${admissions[admission][0].toLowerCase()}.`
      : 'Players who came through the router lose their connection, unless there is a relay.'),
    el('p', {}, 'This lasts until the server is stopped. To keep it, change Internet in the settings.'),
  ],
  verb: on ? 'Open' : 'Close',
  tone: on ? 'primary' : undefined,
  done: on ? 'The internet switch is on.' : 'The internet switch is off.',
  act: () => send('PUT', 'internet', { on }),
});
