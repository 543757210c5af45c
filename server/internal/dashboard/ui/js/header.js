// The bar above every page: which server this is, whether it answers, and its mode.

import { switchMode } from './actions.js';
import { byId, el, fill, untrusted } from './dom.js';
import { date, words } from './format.js';

/** @import {Mode, Status} from './types.js' */

/** @type {[Mode, string][]} */
const modes = [['enforce', 'Refuse what breaks a rule'], ['observe', 'Report what breaks a rule, and let it pass']];

/**
 * @param {() => void} refresh fetches the status again
 * @returns {(status: Status | undefined, problem?: string) => void} shows the last status, and why it is stale
 */
export function makeHeader(refresh) {
  const buttons = modes.map(([mode, title]) => el('button', { type: 'button', value: mode, title }, words(mode)));
  buttons.forEach((button, i) => button.addEventListener('click', async () => {
    if (button.getAttribute('aria-pressed') !== 'true' && await switchMode(modes[i][0])) refresh();
  }));
  byId('mode').append(...buttons);

  return (status, problem) => {
    document.body.classList.toggle('stale', Boolean(problem));
    byId('offline').hidden = !problem;
    fill(byId('offline'), problem && el('strong', {}, problem), problem && ` Trying again…${status ? ' What you see is out of date.' : ''}`);
    byId('mode').hidden = !status || status.role === 'battle';
    for (const button of buttons) button.setAttribute('aria-pressed', String(button.value === status?.mode));
    fill(byId('server'), ...(status ? [
      el('span', { class: `lamp ${problem ? 'bad' : 'good'}`, role: 'img', 'aria-label': problem ? 'Offline' : 'Online' }),
      el('strong', {}, untrusted(status.name || 'Your server')),
      el('span', 'server-facts', [status.role && `${status.role} node`, status.version, `up since ${date(status.started)}`, status.recording && 'recording'].filter(Boolean).join(' · ')),
    ] : []));
  };
}
