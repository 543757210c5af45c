// The battles being fought, and the results of those that were.

import { endBattle } from '../actions.js';
import { explain, get } from '../api.js';
import { el, untrusted } from '../dom.js';
import { clock, count, date, plural, secondsBetween } from '../format.js';
import { watch } from '../watch.js';
import { button, linkButton } from '../widgets/button.js';
import { lobbyName, nameList, namesIn, outcomeLabel, phaseBadge, sceneHref, sideMark, whereabouts } from '../widgets/labels.js';
import { Table } from '../widgets/table.js';
import { toast } from '../widgets/toast.js';

/** @import {PageMaker, Replay, Result, Scene} from '../types.js' */

const resultsAtOnce = 50;
const maxRunning = 512;

/** @param {AbortSignal} signal */
function resultsTable(signal) {
  /** @type {Result[]} Newest first, with none missing in between. */
  let results = [];
  let partial = false;
  /** @type {Set<string>} */
  let recorded = new Set();

  async function fetchMore() {
    const oldest = results.at(-1);
    try {
      const { results: older } = await get(`results?limit=${resultsAtOnce}&before=${oldest?.id}`);
      if (results.at(-1)?.id !== oldest?.id) return;
      results = [...results, ...older];
      partial = older.length === resultsAtOnce;
      table.show(results, partial);
    } catch (error) {
      toast(explain(error), 'bad');
    }
  }

  /** @type {Table<Result>} */
  const table = new Table({
    title: 'Results',
    empty: 'No battle has been fought to its end yet.',
    key: (r) => r.key,
    terms: (r) => [whereabouts(r), r.lobby, r.winner, r.reason, ...r.players.map((p) => p.name)],
    fetchMore,
    columns: [
      { title: 'Battle', kind: 'wide', order: (r) => r.id, cell: (r) => [el('a', { href: `#/results/${r.key}` }, untrusted(whereabouts(r))), el('small', {}, date(r.ended))] },
      { title: 'Lobby', order: (r) => r.lobby, cell: (r) => lobbyName(r.lobby) },
      { title: 'Outcome', order: (r) => r.winner, cell: (r) => outcomeLabel(r) },
      { title: 'Players', kind: 'wide', cell: (r) => nameList(r.players.map((p) => p.name)) },
      { title: 'Length', kind: 'number', order: (r) => secondsBetween(r.started, r.ended), cell: (r) => clock(secondsBetween(r.started, r.ended)) },
      { title: 'Actions', kind: 'actions', cell: (r) => [recorded.has(r.key) && linkButton('Replay', `#/replays/${r.key}`), linkButton('Details', `#/results/${r.key}`)] },
    ],
  });

  watch(signal, `results?limit=${resultsAtOnce}`, 3000, (/** @type {{results: Result[]}} */ { results: newest }) => {
    const overlap = results.findIndex(({ key }) => key === newest.at(-1)?.key);
    if (overlap < 0) partial = newest.length === resultsAtOnce;
    results = overlap < 0 ? newest : [...newest, ...results.slice(overlap + 1)];
    table.show(results, partial);
  });
  // Running battles have replays too, and stand before these in the list.
  watch(signal, () => `replays?limit=${results.length + maxRunning}`, 5000, (/** @type {{replays: Replay[]}} */ { replays }) => {
    recorded = new Set(replays.map(({ key }) => key));
    if (results.length) table.show(results, partial);
  });
  return table.root;
}

/** @type {PageMaker} */
export function battlesPage(signal) {
  /** @type {(client: number) => string} */
  let nameOf = String;

  /** @type {Table<Scene>} */
  const running = new Table({
    title: 'Running battles',
    empty: 'No battle is being fought.',
    key: (s) => s.key,
    terms: (s) => [whereabouts(s), s.lobby, s.phase, s.id, ...s.players.map(nameOf)],
    columns: [
      { title: 'Battle', kind: 'wide', order: (s) => s.id, cell: (s) => [el('a', { href: sceneHref(s) }, untrusted(whereabouts(s))), el('small', {}, `Battle ${s.id}`, s.node && ' on ', s.node && untrusted(s.node))] },
      { title: 'Lobby', order: (s) => s.lobby, cell: (s) => lobbyName(s.lobby) },
      { title: 'Phase', order: (s) => s.phase, cell: (s) => phaseBadge(s.phase) },
      { title: 'Players', kind: 'wide', order: (s) => s.players.length, cell: (s) => [nameList(s.players.map(nameOf)), s.spectators.length > 0 && el('small', {}, plural(s.spectators.length, 'spectator'))] },
      { title: 'Men', order: (s) => s.attackers + s.defenders, cell: (s) => el('span', 'inline', sideMark('attackers'), count(s.attackers), sideMark('defenders'), count(s.defenders)) },
      { title: 'Actions', kind: 'actions', cell: (s) => [linkButton('Watch', sceneHref(s)), button('End', () => endBattle(s), 'danger')] },
    ],
  });

  return {
    title: 'Battles',
    root: el('div', 'stack', running.root, resultsTable(signal)),
    update(status) {
      nameOf = namesIn(status);
      running.show(status.scenes.filter((scene) => !scene.place));
    },
  };
}
