// One battle's result: who did what, and what each party lost.

import { explain, get, hasStatus } from '../api.js';
import { el, fill, untrusted } from '../dom.js';
import { clock, count, date, secondsBetween, words } from '../format.js';
import { poll } from '../poll.js';
import { watch } from '../watch.js';
import { linkButton } from '../widgets/button.js';
import { emptyState, facts } from '../widgets/card.js';
import { ending, lobbyName, sideLabel, sideMark, verdict, whereabouts } from '../widgets/labels.js';
import { Table } from '../widgets/table.js';

/** @import {PageMaker, Replay, Result, ResultObject, ResultPlayer, Side, Troop} from '../types.js' */
/** @typedef {Troop & {party: number, name: string, side: Side}} Line */

const fates = /** @type {const} */ (['survivors', 'killed', 'wounded', 'routed']);

/** @param {Result} result */
function playersTable(result) {
  /** @type {Table<ResultPlayer>} */
  const table = new Table({
    title: 'Players',
    empty: 'No player took part.',
    key: (p) => p.client,
    columns: [
      { title: 'Player', kind: 'wide', order: (p) => p.name, cell: (p) => el('strong', {}, untrusted(p.name)) },
      { title: 'Side', order: (p) => p.side, cell: (p) => sideLabel(p.side) },
      { title: 'At the end', cell: (p) => words(p.presence) },
      { title: 'Kills', kind: 'number', order: (p) => p.kills, cell: (p) => count(p.kills) },
      { title: 'Damage', kind: 'number', order: (p) => p.damage, cell: (p) => count(p.damage) },
    ],
  });
  table.show([...result.players].sort((a, b) => b.kills - a.kills));
  return table.root;
}

/** @param {Line[]} lines */
function troopsTable(lines) {
  /** @type {Table<Line>} */
  const table = new Table({
    title: 'Troops',
    empty: 'No troops were fielded.',
    key: (l) => `${l.party} ${l.troop}`,
    terms: (l) => [l.name, l.troop, l.side],
    columns: [
      { title: 'Party', kind: 'wide', order: (l) => l.name, cell: (l) => el('span', 'inline', sideMark(l.side), untrusted(l.name)) },
      { title: 'Troop', kind: 'wide', order: (l) => l.troop, cell: (l) => untrusted(l.troop) },
      ...fates.map((fate) => ({
        title: words(fate),
        kind: /** @type {const} */ ('number'),
        order: (/** @type {Line} */ l) => l[fate],
        cell: (/** @type {Line} */ l) => count(l[fate]),
      })),
    ],
  });
  table.show(lines);
  return table.root;
}

/** @param {ResultObject[]} objects */
function objectsTable(objects) {
  /** @type {Table<ResultObject>} */
  const table = new Table({
    title: 'Objects',
    empty: 'No object could be hurt.',
    key: (o) => o.object,
    columns: [
      { title: 'Object', kind: 'wide', order: (o) => o.object, cell: (o) => String(o.object) },
      { title: 'Health', kind: 'number', order: (o) => o.health, cell: (o) => (o.health ? `${count(o.health)} of ${count(o.max_health)}` : 'Destroyed') },
    ],
  });
  table.show(objects);
  return table.root;
}

/** @param {Result} result @param {HTMLElement} tools */
function report(result, tools) {
  const lines = result.parties.flatMap(({ party, name, client, side, troops }) => troops.map((troop) => (
    { ...troop, party, side, name: name || result.players.find((player) => player.client === client)?.name || `Party ${party}` })));
  const totals = /** @type {Side[]} */ (['attackers', 'defenders']).map((side) => el('section', 'card summary',
    el('header', {}, el('h3', {}, sideLabel(side)), el('small', {}, 'men and horses')),
    el('dl', 'figures-inline', ...facts([
      ...fates.map((fate) => /** @type {[string, string]} */ ([words(fate), count(lines.reduce((sum, l) => sum + (l.side === side ? l[fate] : 0), 0))])),
      ['Reserves', count(result.parties.reduce((sum, party) => sum + (party.side === side ? party.reserves : 0), 0))],
    ]))));
  return [
    el('section', 'card summary',
      el('header', {}, el('h2', 'inline', result.winner && sideMark(result.winner), verdict(result)), tools),
      el('dl', 'figures-inline plain', ...facts([
        ['Location', untrusted(whereabouts(result))],
        ['How', ending(result)],
        ['Ended', date(result.ended)],
        ['Length', clock(secondsBetween(result.started, result.ended))],
        ['Lobby', lobbyName(result.lobby)],
        ['Scene', result.scene && untrusted(result.scene)],
      ]))),
    el('div', 'halves', ...totals),
    playersTable(result),
    troopsTable(lines),
    ...(result.objects.length ? [objectsTable(result.objects)] : []),
  ];
}

/** @type {PageMaker} */
export function resultPage(signal, key) {
  const root = el('div', 'stack');
  const tools = el('div', 'tools');
  let settled = false;
  const say = (/** @type {string} */ title) => fill(root, el('div', 'card', emptyState('battles', title, el('a', { href: '#/battles' }, 'See all battles'))));

  poll(signal, 2000, async () => {
    if (settled) return;
    try {
      const answer = await get(`results/${key}`);
      settled = Boolean(answer.ended);
      if (settled) root.replaceChildren(...report(answer, tools));
      else say('This battle is still being fought');
    } catch (error) {
      settled = hasStatus(error, 404);
      say(settled ? 'There is no such result' : explain(error));
    }
  });
  watch(signal, `replays?key=${key}`, 5000, (/** @type {{replays: Replay[]}} */ { replays }) => {
    fill(tools, replays.length > 0 && linkButton('Watch the replay', `#/replays/${key}`));
  });
  return { title: 'Result', root };
}
