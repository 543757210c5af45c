// What the server has refused, and why.

import { el, fill, untrusted } from '../dom.js';
import { count, decimal, time, words } from '../format.js';
import { meaning, numbers } from '../reasons.js';
import { watch } from '../watch.js';
import { card } from '../widgets/card.js';
import { Chart } from '../widgets/chart.js';
import { badge } from '../widgets/labels.js';
import { Table } from '../widgets/table.js';

/** @import {PageMaker, Refusal, Refusals} from '../types.js' */

/** @param {string} title @param {string} empty */
function tally(title, empty) {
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

/**
 * Refusals have no ID, so each is known by its content and by how many like it came before.
 * @param {Refusal[]} recent newest first
 */
function keyed(recent) {
  /** @type {Map<string, number>} */
  const seen = new Map();
  return [...recent].reverse().map((refusal) => {
    const content = JSON.stringify(refusal);
    seen.set(content, (seen.get(content) ?? 0) + 1);
    return { ...refusal, key: content + seen.get(content) };
  }).reverse();
}

/** @param {Refusal} refusal */
const whereIn = ({ battle, agent, object }) =>
  [`Battle ${battle}`, agent !== undefined && `agent ${agent}`, object && `object ${object}`].filter(Boolean).join(', ');

/** @type {PageMaker} */
export function refusalsPage(signal) {
  const chart = new Chart('Refusals a second', [{ label: 'Refusals', value: (s) => s.refusals }], decimal);
  const reasons = tally('By reason, since the start', 'Nothing has been refused.');
  const drops = tally('Dropped packets and messages', 'Nothing has been dropped.');

  /** @type {Table<Refusal & {key: string}>} */
  const table = new Table({
    title: 'Latest refusals',
    empty: 'Nobody has broken a rule.',
    key: (r) => r.key,
    terms: (r) => [r.name, r.reason, r.subject],
    columns: [
      { title: 'Player', order: (r) => r.name, cell: (r) => [el('strong', {}, untrusted(r.name)), el('small', {}, time(r.at))] },
      { title: 'Reason', kind: 'wide', order: (r) => r.reason, cell: (r) => [el('code', {}, r.reason), el('small', {}, meaning(r.reason))] },
      { title: 'Of', order: (r) => r.subject, cell: (r) => [words(r.subject), r.battle > 0 && el('small', {}, whereIn(r))] },
      { title: 'Measured', cell: (r) => numbers(r) },
      { title: 'Verdict', cell: (r) => (r.observed ? badge('Let pass', 'warn') : badge('Refused', r.reason === 'late' ? '' : 'bad')) },
    ],
  });

  watch(signal, 'history', 2000, (answer) => chart.show(answer.samples));
  watch(signal, 'refusals', 2000, (/** @type {Refusals} */ answer) => {
    reasons.show(answer.counts);
    drops.show(answer.drops);
    table.show(keyed(answer.recent));
  });
  return { title: 'Refusals', root: el('div', 'stack', el('div', 'halves', reasons.root, el('div', 'stack', chart.root, drops.root)), table.root) };
}
