// The recorded battles, and how long they stay.

import { el, fill, untrusted } from '../dom.js';
import { clock, date, plural, size, words } from '../format.js';
import { isWatcher } from '../token.js';
import { watch } from '../watch.js';
import { linkButton } from '../widgets/button.js';
import { downloadButton } from '../widgets/download.js';
import { badge, ending, lobbyNote, nameList, outcomeLabel, verdict, whereabouts } from '../widgets/labels.js';
import { replayButtons } from '../widgets/replayactions.js';
import { Table } from '../widgets/table.js';

/** @import {PageMaker, Replay, Replays} from '../types.js' */

const mostReplays = 100_000;

/** @param {Replays} answer */
function whenOldOnesGo({ space, replays }) {
  const next = replays.find(({ key }) => key === space.next_to_go);
  const room = space.room_for_battles;
  return [
    el('p', {}, el('strong', {}, `Replays take ${size(space.used_bytes)} of ${size(space.quota_bytes)}. `),
      room > 0 && `There is room for about ${plural(room, 'more battle')}. `,
      room === 0 ? 'That is full, so each new battle deletes the oldest that are not kept.' : 'When that is full, the oldest that are not kept are deleted.'),
    el('meter', { value: space.used_bytes, max: space.quota_bytes, 'aria-hidden': 'true' }),
    el('p', 'muted',
      next && el('span', {}, 'The first to go is ', untrusted(whereabouts(next)), `, of ${date(next.started)}. `),
      space.kept_bytes ? `Kept ones take ${size(space.kept_bytes)} besides.` : 'A kept replay does not count, and stays until you delete it.'),
  ];
}

/** @type {PageMaker} */
export function replaysPage(signal) {
  /** @type {Table<Replay>} */
  const table = new Table({
    title: 'Replays',
    empty: 'No battle has been recorded yet.',
    key: (r) => r.key,
    terms: (r) => [whereabouts(r), r.lobby, date(r.started), r.kept ? `kept ${r.file}` : '', ...r.players, ...(r.state === 'complete' ? [verdict(r), ending(r)] : [words(r.state)])],
    columns: [
      { title: 'Battle', kind: 'wide', order: (r) => Date.parse(r.started), cell: (r) => [
        el('a', { href: `#/replays/${r.key}` }, untrusted(whereabouts(r))), el('small', {}, date(r.started), lobbyNote(r.lobby)),
      ] },
      { title: 'Outcome', order: (r) => r.winner, cell: (r) => (r.state === 'complete' ? outcomeLabel(r) : badge(words(r.state), r.state === 'recording' ? 'good' : 'warn')) },
      { title: 'Players', kind: 'wide', cell: (r) => nameList(r.players.map((name) => ({ name }))) },
      { title: 'Length', kind: 'number', order: (r) => r.duration_s, cell: (r) => [clock(r.duration_s), el('small', {}, size(r.size_bytes))] },
      { title: 'Actions', kind: 'actions', cell: (r) => [linkButton('Play', `#/replays/${r.key}`), ...(isWatcher ? [] : [downloadButton(r.key), ...replayButtons(r, refresh)])] },
    ],
  });
  table.root.classList.add('many-actions');
  const space = el('section', { class: 'card prose', 'aria-label': 'Space', hidden: true });
  const advice = el('p', 'card note', 'This server is not recording. Turn on Record in the ', el('a', { href: '#/settings' }, 'settings'), ' to keep a replay of each battle.');
  const refresh = watch(signal, `replays?limit=${mostReplays}`, 4000, (/** @type {Replays} */ answer) => {
    table.show(answer.replays);
    space.hidden = isWatcher || answer.replays.length + answer.unreadable.length === 0;
    fill(space, ...whenOldOnesGo(answer), ...answer.unreadable.slice(0, 5).map(({ file, problem }) => el('p', 'warn', untrusted(file), ` cannot be read: ${problem}.`)));
  });

  return {
    title: 'Replays',
    root: el('div', 'stack', advice, space, table.root),
    update(status) {
      advice.hidden = status.recording || isWatcher;
    },
  };
}
