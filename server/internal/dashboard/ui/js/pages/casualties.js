// The tables of a result: who did what, and what each party lost.

import { el, untrusted } from '../dom.js';
import { count, words } from '../format.js';
import { playerLink, playerName, sideLabel, sideMark, withTags } from '../widgets/labels.js';
import { Table } from '../widgets/table.js';

/** @import {Result, ResultAgent, ResultParty, Troop} from '../types.js' */
/** @import {Column, Layout} from '../widgets/table.js' */

export const fates = /** @type {const} */ (['survivors', 'killed', 'wounded', 'routed']);

/** @param {Troop[]} troops @param {typeof fates[number]} fate */
export const totalOf = (troops, fate) => troops.reduce((sum, troop) => sum + troop[fate], 0);

/** @template T @param {T[]} items @param {Layout<T>} layout */
function tableOf(items, layout) {
  const table = new Table(layout);
  table.show(items);
  return table.root;
}

/** @template T @param {string} title @param {(item: T) => number} value @returns {Column<T>} */
const numberColumn = (title, value) => ({ title, kind: 'number', order: value, cell: (item) => count(value(item)) });

/**
 * A hero's kills, by the kind of hit.
 * @param {ResultAgent} hero
 */
function deedsOf({ weapons }) {
  /** @type {Map<string, number>} */
  const kills = new Map();
  for (const weapon of weapons) if (weapon.kills) kills.set(weapon.kind, (kills.get(weapon.kind) ?? 0) + weapon.kills);
  return [...kills].map(([kind, n]) => `${words(kind)} ${count(n)}`).join(', ');
}

/** @param {Result} result */
export function casualtyTables(result) {
  const players = withTags(result.players);
  const agents = result.agents ?? [];
  const parties = new Map(result.parties.map((party) => [party.party, party]));
  /** @param {ResultParty} party */
  const nameOf = (party) => players.find(({ client }) => client === party.client) ?? { name: party.name || `Party ${party.party}` };
  /** @param {ResultParty | undefined} party */
  const partyLabel = (party) => party && el('span', 'inline', sideMark(party.side), playerName(nameOf(party)));
  /** @param {ResultParty} party */
  const killsOf = (party) => agents.reduce((sum, agent) => sum + (agent.party === party.party ? agent.kills : 0), 0);
  /** @param {ResultAgent} hero */
  function fateOf(hero) {
    const feller = hero.felled_by === null ? undefined : agents[hero.felled_by];
    const state = hero.fate === 'standing' ? `Standing, ${count(hero.health)} of ${count(hero.max_health)}` : words(hero.fate);
    return [state, feller && el('small', {}, 'by ', untrusted(feller.troop || 'a man'), ' of ', partyLabel(parties.get(feller.party)))];
  }
  const heroes = agents.filter(({ hero }) => hero).sort((a, b) => b.kills - a.kills);
  const lines = result.parties.flatMap((party) => party.troops.map((troop) => ({ ...troop, party })));

  return [
    tableOf([...players].sort((a, b) => b.kills - a.kills), {
      title: 'Players',
      empty: 'No player took part.',
      key: (p) => p.client,
      columns: [
        { title: 'Player', kind: 'wide', order: (p) => p.name, cell: playerLink },
        { title: 'Side', order: (p) => p.side, cell: (p) => sideLabel(p.side) },
        { title: 'At the end', cell: (p) => words(p.presence) },
        numberColumn('Kills', (p) => p.kills),
        numberColumn('Damage', (p) => p.damage),
      ],
    }),
    tableOf(result.parties, {
      title: 'Parties',
      empty: 'No party was fielded.',
      key: (p) => p.party,
      columns: [
        { title: 'Party', order: (p) => nameOf(p).name, cell: partyLabel },
        ...fates.map((fate) => numberColumn(words(fate), (/** @type {ResultParty} */ p) => totalOf(p.troops, fate))),
        numberColumn('Reserves', (p) => p.reserves),
        agents.length > 0 && numberColumn('Kills', killsOf),
      ],
    }),
    heroes.length > 0 && tableOf(heroes, {
      title: 'Heroes',
      empty: '',
      key: (hero) => agents.indexOf(hero),
      columns: [
        { title: 'Hero', kind: 'wide', order: (hero) => hero.troop, cell: (hero) => [el('strong', {}, untrusted(hero.troop || 'Unnamed hero')), el('small', {}, deedsOf(hero))] },
        { title: 'Party', kind: 'wide', cell: (hero) => partyLabel(parties.get(hero.party)) },
        { title: 'Fate', order: (hero) => hero.fate, cell: fateOf },
        numberColumn('Kills', (hero) => hero.kills),
        numberColumn('Damage', (hero) => hero.damage),
      ],
    }),
    tableOf(lines, {
      title: 'Troops',
      empty: 'No troops were fielded.',
      key: (l) => `${l.party.party} ${l.troop}`,
      terms: (l) => [nameOf(l.party).name, l.troop, l.party.side],
      columns: [
        { title: 'Party', kind: 'wide', order: (l) => nameOf(l.party).name, cell: (l) => partyLabel(l.party) },
        { title: 'Troop', kind: 'wide', order: (l) => l.troop, cell: (l) => untrusted(l.troop) },
        ...fates.map((fate) => numberColumn(words(fate), (/** @type {Troop} */ l) => l[fate])),
      ],
    }),
    result.objects.length > 0 && tableOf(result.objects, {
      title: 'Objects',
      empty: '',
      key: (o) => o.object,
      columns: [
        { title: 'Object', order: (o) => o.object, cell: (o) => String(o.object) },
        { title: 'Health', order: (o) => o.health, cell: (o) => (o.health ? `${count(o.health)} of ${count(o.max_health)}` : 'Destroyed') },
      ],
    }),
  ];
}
