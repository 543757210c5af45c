// Stored results, which the server searches, sorts and pages.

import { recall, remember } from '../address.js';
import { el, fill, untrusted } from '../dom.js';
import { clock, date, secondsBetween } from '../format.js';
import { isWatcher } from '../token.js';
import { watch } from '../watch.js';
import { button, linkButton } from './button.js';
import { download } from './download.js';
import { lobbyNote, nameList, outcomeLabel, whereabouts, withTags } from './labels.js';
import { pageRows, Table } from './table.js';

/** @import {Result} from '../types.js' */
/** @typedef {Result & {has_replay: boolean}} Listed */

const kinds = [['', 'All battles'], ['interrupted', 'Interrupted'], ['demo', "The demo's"]];

/** @param {AbortSignal} signal @param {string} player an ID, for only that player's battles */
export function resultsTable(signal, player = '') {
  const kind = el('select', { 'aria-label': 'Which results' }, ...kinds.map(([value, label]) => el('option', { value, selected: value === recall('only') }, label)));
  const demoNote = el('p', { class: 'note', hidden: true });
  /** @param {string} value */
  function choose(value) {
    kind.value = value;
    remember({ only: value });
    table.restart();
  }
  kind.addEventListener('change', () => choose(kind.value));

  /** @type {Table<Listed>} */
  const table = new Table({
    title: player ? 'Battles' : 'Results',
    empty: 'There is no result here yet.',
    key: (r) => r.key,
    search: () => refresh(),
    tools: [el('div', 'tools beside', kind, !isWatcher && button('Export CSV', () => download(`results.csv?${query()}`)))],
    columns: [
      { title: 'Battle', sort: 'location', cell: (r) => [el('a', { href: `#/results/${r.key}` }, untrusted(whereabouts(r))), el('small', {}, lobbyNote(r.lobby))] },
      { title: 'Ended', sort: 'ended', cell: (r) => { const [day, hour] = date(r.ended).split(', '); return [day, el('small', {}, hour)]; } },
      { title: 'Outcome', sort: 'outcome', cell: (r) => outcomeLabel(r) },
      { title: 'Players', kind: 'wide', sort: 'players', cell: (r) => nameList(withTags(r.players)) },
      { title: 'Length', kind: 'number', sort: 'length', cell: (r) => clock(secondsBetween(r.started, r.ended)) },
      { title: 'Actions', kind: 'actions', cell: (r) => [r.has_replay && linkButton('Replay', `#/replays/${r.key}`), linkButton('Details', `#/results/${r.key}`)] },
    ],
  });
  table.root.append(demoNote);

  function query() {
    const { view, sortedBy } = table;
    const values = {
      q: view.filter, player, only: kind.value, utc_offset_min: String(-new Date().getTimezoneOffset()),
      sort: sortedBy?.sort ?? '', order: sortedBy && !view.descending ? 'asc' : '',
    };
    return new URLSearchParams(Object.entries(values).filter(([, value]) => value));
  }

  const refresh = watch(signal, () => `results?${query()}&limit=${pageRows}&offset=${table.view.page * pageRows}`, 3000,
    (/** @type {{results: Listed[], total: number, demo_total: number}} */ { results, total, demo_total: ofDemo }) => {
      table.show(results, total);
      kind.options[2].hidden = !ofDemo && kind.value !== 'demo';
      demoNote.hidden = !ofDemo || total > 0 || kind.value !== '' || table.view.filter !== '';
      fill(demoNote, "The demo's results are kept apart, until the server stops. ", button('Show them', () => choose('demo')));
    });
  return table.root;
}
