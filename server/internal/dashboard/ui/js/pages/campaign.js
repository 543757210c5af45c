// What goes on around the battles: lobbies, encounters and places.

import { el, untrusted } from '../dom.js';
import { count, time, words } from '../format.js';
import { linkButton } from '../widgets/button.js';
import { badge, lobbyName, nameList, namesIn, playerName, sceneHref } from '../widgets/labels.js';
import { Table } from '../widgets/table.js';

/** @import {Encounter, Lobby, Named, PageMaker, Scene} from '../types.js' */

/** @type {PageMaker} */
export function campaignPage() {
  /** @type {(client: number) => Named} */
  let nameOf;
  /** @param {number[]} clients */
  const namesOf = (clients) => clients.map((client) => nameOf(client).name);

  /** @type {Table<Lobby>} */
  const lobbies = new Table({
    title: 'Lobbies',
    empty: 'No lobby has players in it.',
    key: (l) => l.code,
    terms: (l) => [l.code || 'default', l.description, l.privacy, l.owner ? nameOf(l.owner).name : ''],
    columns: [
      { title: 'Invite code', order: (l) => l.code, cell: (l) => el('strong', {}, lobbyName(l.code)) },
      { title: 'Description', kind: 'wide', cell: (l) => l.description && untrusted(l.description) },
      { title: 'Privacy', order: (l) => l.privacy, cell: (l) => badge(words(l.privacy)) },
      { title: 'Owner', cell: (l) => l.owner > 0 && playerName(nameOf(l.owner)) },
      { title: 'Players', kind: 'number', order: (l) => l.players, cell: (l) => count(l.players) },
    ],
  });

  /** @type {Table<Encounter>} */
  const encounters = new Table({
    title: 'Encounters',
    empty: 'Nobody is meeting a lord or another player.',
    key: (e) => e.id,
    terms: (e) => [e.location, e.lobby, ...e.lords, ...namesOf(e.players)],
    columns: [
      { title: 'Location', order: (e) => e.location, cell: (e) => [el('strong', {}, untrusted(e.location || 'Open field')), el('small', {}, `Encounter ${e.id}`)] },
      { title: 'Lobby', order: (e) => e.lobby, cell: (e) => lobbyName(e.lobby) },
      { title: 'Players', kind: 'wide', cell: (e) => nameList(e.players.map(nameOf)) },
      { title: 'Lords', kind: 'wide', cell: (e) => e.lords.length > 0 && nameList(e.lords.map((name) => ({ name }))) },
      { title: 'State', cell: (e) => (e.battle ? el('a', { href: `#/battles/${e.battle}` }, `Battle ${e.battle}`) : badge(e.dialog ? 'Talking' : 'Gathering')) },
    ],
  });

  /** @type {Table<Scene>} */
  const places = new Table({
    title: 'Places',
    empty: 'Nobody is visiting a tavern, an arena or any other place.',
    key: (s) => s.key,
    terms: (s) => [s.place, s.location, s.lobby, ...namesOf(s.players)],
    columns: [
      { title: 'Place', order: (s) => s.place, cell: (s) => [el('strong', {}, untrusted(s.place)), el('small', {}, untrusted(s.location))] },
      { title: 'Lobby', order: (s) => s.lobby, cell: (s) => lobbyName(s.lobby) },
      { title: 'Visitors', kind: 'wide', order: (s) => s.players.length, cell: (s) => nameList(s.players.map(nameOf)) },
      { title: 'Agents', kind: 'number', order: (s) => s.agents, cell: (s) => count(s.agents) },
      { title: 'Opened', kind: 'number', cell: (s) => time(s.opened) },
      { title: 'Actions', kind: 'actions', cell: (s) => linkButton('Watch', sceneHref(s)) },
    ],
  });

  return {
    title: 'Campaign',
    root: el('div', 'stack', lobbies.root, encounters.root, places.root),
    update(status) {
      nameOf = namesIn(status);
      lobbies.show(status.lobbies);
      encounters.show(status.encounters);
      places.show(status.scenes.filter((scene) => scene.place));
    },
  };
}
