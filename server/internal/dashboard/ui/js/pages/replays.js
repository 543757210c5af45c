// The recorded battles.

import { el, untrusted } from '../dom.js';
import { clock, date, size, words } from '../format.js';
import { watch } from '../watch.js';
import { linkButton } from '../widgets/button.js';
import { downloadButton } from '../widgets/download.js';
import { badge, lobbyName, nameList, outcomeLabel, whereabouts } from '../widgets/labels.js';
import { Table } from '../widgets/table.js';

/** @import {PageMaker, Replay} from '../types.js' */

const replaysAtOnce = 200;

/** @type {PageMaker} */
export function replaysPage(signal) {
  let limit = replaysAtOnce;
  /** @type {Table<Replay>} */
  const table = new Table({
    title: 'Replays',
    empty: 'No battle has been recorded yet.',
    key: (r) => r.key,
    terms: (r) => [whereabouts(r), r.lobby, r.winner, r.reason, ...r.players],
    async fetchMore() {
      limit += replaysAtOnce;
      refresh();
    },
    columns: [
      { title: 'Battle', kind: 'wide', order: (r) => Date.parse(r.started), cell: (r) => [el('a', { href: `#/replays/${r.key}` }, untrusted(whereabouts(r))), el('small', {}, date(r.started))] },
      { title: 'Lobby', order: (r) => r.lobby, cell: (r) => lobbyName(r.lobby) },
      { title: 'Outcome', order: (r) => r.winner, cell: (r) => (r.state === 'complete' ? outcomeLabel(r) : badge(words(r.state), r.state === 'recording' ? 'good' : 'warn')) },
      { title: 'Players', kind: 'wide', cell: (r) => nameList(r.players) },
      { title: 'Length', kind: 'number', order: (r) => r.duration_s, cell: (r) => clock(r.duration_s) },
      { title: 'Size', kind: 'number', order: (r) => r.size_bytes, cell: (r) => size(r.size_bytes) },
      { title: 'Actions', kind: 'actions', cell: (r) => [linkButton('Play', `#/replays/${r.key}`), downloadButton(r.key)] },
    ],
  });
  const refresh = watch(signal, () => `replays?limit=${limit}`, 3000, ({ replays }) => table.show(replays, replays.length >= limit));
  const advice = el('p', 'card note', 'This server is not recording. Start it with ', el('code', {}, '--record'), ' to keep a replay of each battle.');

  return {
    title: 'Replays',
    root: el('div', 'stack', advice, table.root),
    update(status) {
      advice.hidden = status.recording;
    },
  };
}
