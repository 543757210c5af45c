// Why there is lag, and what to do about it.

import { el, fill } from '../dom.js';
import { badge, playerLink } from './labels.js';

/** @import {Finding, Status} from '../types.js' */

/** @type {Record<Finding['cause'], string>} */
const causes = { link: "Player's link", upload: 'Your upload', relay: 'The relay', game: 'Slow game', cpu: "Server's CPU" };
const findingsShown = 6;
const playersNamed = 8;

/** @param {Finding} finding */
export const lagBadge = (finding) => badge(causes[finding.cause], 'warn');

export function lagCard() {
  const list = el('ul', 'findings');
  return {
    root: el('section', { class: 'card', 'aria-label': 'Lag' }, list),
    /** @param {Status} status @param {Finding[]} findings */
    show(status, findings) {
      /** @param {Finding} finding */
      const about = (finding) => status.players.filter(({ client }) => finding.players.includes(client)).slice(0, playersNamed).map(playerLink);
      fill(list,
        !findings.length && el('li', 'inline', el('span', 'lamp good'), el('span', {}, el('strong', {}, 'No lag. '), el('span', 'muted', "The links, the games, your upload and the server's CPU all keep up."))),
        ...findings.slice(0, findingsShown).map((finding) => el('li', {},
          el('div', 'finding-head', el('strong', {}, 'Lag'), lagBadge(finding), ...about(finding)),
          el('p', {}, finding.summary, ' ', el('span', 'muted', finding.advice)))),
        findings.length > findingsShown && el('li', {}, el('a', { href: '#/players' }, `${findings.length - findingsShown} more, under Players`)));
    },
  };
}
