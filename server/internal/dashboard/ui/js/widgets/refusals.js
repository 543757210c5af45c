// Refusals as several pages list them.

import { ban } from '../actions.js';
import { el, fill, untrusted } from '../dom.js';
import { count, time, words } from '../format.js';
import { isFault, meaning, numbers } from '../reasons.js';
import { button, linkButton } from './button.js';
import { card } from './card.js';
import { badge, momentHref, playerLink } from './labels.js';
import { Table } from './table.js';

/** @import {Refusal} from '../types.js' */

/** @param {string} title @param {string} empty */
export function tally(title, empty) {
  const list = el('ul', 'tally');
  return {
    root: card(title, [], list),
    /** @param {Record<string, number>} counts */
    show(counts) {
      const entries = Object.entries(counts).filter(([, n]) => n > 0).sort((a, b) => b[1] - a[1]);
      fill(list, !entries.length && el('li', 'muted', empty), ...entries.map(([reason, n]) => el('li', {},
        el('span', {}, el('code', {}, reason), el('small', {}, meaning(reason))),
        el('meter', { value: n, max: entries[0][1], 'aria-hidden': 'true' }),
        el('b', {}, count(n)))));
    },
  };
}

/** @param {Refusal} refusal of a player, or of a connection */
export const offender = (refusal) => (refusal.player ? playerLink(refusal) : untrusted(refusal.name));

/**
 * Refusals have no ID, so each is known by its content and by how many like it came before.
 * @param {Refusal[]} recent newest first
 */
function keyed(recent) {
  /** @type {Map<string, number>} */
  const seen = new Map();
  return [...recent].reverse().map((refusal) => {
    const content = JSON.stringify({ ...refusal, tag: '' });
    seen.set(content, (seen.get(content) ?? 0) + 1);
    return { ...refusal, id: content + seen.get(content) };
  }).reverse();
}

/** @param {Refusal} refusal */
const whereIn = ({ battle, agent, object }) =>
  [`Battle ${battle}`, agent !== undefined && `agent ${agent}`, object && `object ${object}`].filter(Boolean).join(', ');

/** @param {boolean} ofOnePlayer whose page has a Ban of its own */
export function refusalsTable(ofOnePlayer) {
  let isRecorded = false;
  /** @type {Table<Refusal & {id: string}>} */
  const table = new Table({
    title: 'Latest refusals',
    empty: ofOnePlayer ? 'None.' : 'Nobody has broken a rule.',
    key: (r) => r.id,
    terms: (r) => [r.name, `#${r.tag}`, r.reason, meaning(r.reason), r.subject, r.observed ? 'let pass' : 'refused'],
    columns: [
      ofOnePlayer
        ? { title: 'Time', order: (r) => Date.parse(r.at), cell: (r) => time(r.at) }
        : { title: 'Player', kind: 'wide', order: (r) => r.name, cell: (r) => [offender(r), el('small', {}, time(r.at))] },
      { title: 'Reason', kind: 'wide', order: (r) => r.reason, cell: (r) => [el('code', {}, r.reason), el('small', {}, meaning(r.reason))] },
      { title: 'Of', order: (r) => r.subject, cell: (r) => [words(r.subject), r.battle > 0 && el('small', {}, whereIn(r))] },
      { title: 'Verdict', cell: (r) => [r.observed ? badge('Let pass', 'warn') : badge('Refused', isFault(r.reason) ? 'bad' : ''), el('small', {}, numbers(r))] },
      { title: 'Actions', kind: 'actions', cell: (r) => [
        isRecorded && r.key && linkButton('Replay', momentHref(r.key, r.at_s, r.agent)),
        !ofOnePlayer && r.player && button('Ban', () => ban(r), 'danger'),
      ] },
    ],
  });
  return {
    root: table.root,
    /** @param {Refusal[]} recent newest first @param {boolean} recording whether the server keeps replays */
    show(recent, recording) {
      isRecorded = recording;
      table.show(keyed(recent));
    },
  };
}
