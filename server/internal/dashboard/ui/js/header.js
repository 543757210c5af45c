// The bar above every page: which server this is, whether it answers, and its mode.

import { switchMode } from './actions.js';
import { byId, el, fill, untrusted } from './dom.js';
import { date, plural, words } from './format.js';

/** @import {Mode, Status} from './types.js' */

/** @type {[Mode, string][]} */
const modes = [['enforce', 'Refuse what breaks a rule'], ['observe', 'Report what breaks a rule, and let it pass']];

/** @param {Status | undefined} status */
function showStorage(status) {
  const { results, records, cause } = status?.unsaved ?? { results: 0, records: 0, cause: '' };
  const waiting = [results && plural(results, 'result'), records && plural(records, 'campaign record')].filter(Boolean).join(' and ');
  byId('unsaved').hidden = !cause && !status?.no_battles;
  fill(byId('unsaved'),
    cause && el('strong', {}, `Not saved: ${waiting || 'the latest change'}.`),
    cause && ` The cause: ${cause}. Trades and loot are refused until that is mended. Leave the server running: it keeps trying, and its log has each result. `,
    status?.no_battles && el('strong', {}, 'No battle can start.'),
    status?.no_battles && ` Players are told: ${status.no_battles}.`);
}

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
    showStorage(status);
    byId('mode').hidden = !status || status.role === 'battle' || status.watch_only;
    byId('observing').hidden = status?.mode !== 'observe';
    for (const button of buttons) button.setAttribute('aria-pressed', String(button.value === status?.mode));
    fill(byId('server'), ...(status ? [
      el('span', { class: `lamp ${problem ? 'bad' : 'good'}`, role: 'img', 'aria-label': problem ? 'Offline' : 'Online' }),
      el('strong', {}, untrusted(status.name || 'Your server')),
      el('span', 'server-facts', [status.watch_only && 'watching only', status.role && `${status.role} node`, status.version, `up since ${date(status.started)}`, status.recording && 'recording'].filter(Boolean).join(' · ')),
    ] : []));
  };
}
