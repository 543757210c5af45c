// What the server has refused, of whom, and why.

import { ban } from '../actions.js';
import { el } from '../dom.js';
import { count, date, decimal } from '../format.js';
import { faults, isFault } from '../reasons.js';
import { watch } from '../watch.js';
import { button } from '../widgets/button.js';
import { Chart } from '../widgets/chart.js';
import { playerLink } from '../widgets/labels.js';
import { refusalsTable, tally } from '../widgets/refusals.js';
import { Table } from '../widgets/table.js';

/** @import {Acquaintance, PageMaker, Refusals} from '../types.js' */

const reasonsNamed = 3;

/** @param {Acquaintance} player */
const commonest = ({ refusals }) => Object.entries(refusals).filter(([reason]) => isFault(reason)).sort((a, b) => b[1] - a[1]).slice(0, reasonsNamed);

/** @type {PageMaker} */
export function refusalsPage(signal) {
  let isRecording = false;
  const chart = new Chart('Refusals a second', [{ label: 'Refusals', value: (s) => s.refusals }], decimal);
  const reasons = tally('By reason, since the start', 'Nothing has been refused.');
  const drops = tally('Dropped packets and messages', 'Nothing has been dropped.');
  const latest = refusalsTable(false);

  /** @type {Table<Acquaintance>} */
  const players = new Table({
    title: 'By player',
    empty: 'No player has broken a rule.',
    key: (p) => p.player,
    terms: (p) => [p.name, `#${p.tag}`, ...Object.keys(p.refusals)],
    columns: [
      { title: 'Player', kind: 'wide', order: (p) => p.name, cell: (p) => [playerLink(p), el('small', {}, `Seen ${date(p.last_seen)}`)] },
      { title: 'Mostly', cell: (p) => el('span', 'names', ...commonest(p).map(([reason, n]) => el('span', {}, el('code', {}, reason), ` ${count(n)} `))) },
      { title: 'Refusals', kind: 'number', order: (p) => faults(p.refusals), cell: (p) => count(faults(p.refusals)) },
      { title: 'Actions', kind: 'actions', cell: (p) => button('Ban', () => ban(p), 'danger') },
    ],
  });

  watch(signal, 'history', 2000, (answer) => chart.show(answer.samples));
  watch(signal, 'refusals', 2000, (/** @type {Refusals} */ answer) => {
    reasons.show(answer.counts);
    drops.show(answer.drops);
    players.show(answer.players.filter((p) => faults(p.refusals)).sort((a, b) => faults(b.refusals) - faults(a.refusals)));
    latest.show(answer.recent, isRecording);
  });
  return {
    title: 'Refusals',
    root: el('div', 'stack', players.root, el('div', 'halves', reasons.root, el('div', 'stack', chart.root, drops.root)), latest.root),
    update(status) {
      isRecording = status.recording;
    },
  };
}
