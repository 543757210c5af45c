// Who is on the server, and who is kept off it.

import { ban, kick, unban } from '../actions.js';
import { el, untrusted } from '../dom.js';
import { count, date, rate } from '../format.js';
import { watch } from '../watch.js';
import { button } from '../widgets/button.js';
import { badge, lobbyName, sceneHref, sceneName, sideMark } from '../widgets/labels.js';
import { Table } from '../widgets/table.js';

/** @import {Ban, PageMaker, Player, Scene} from '../types.js' */

/** @param {string} text @param {number} value @param {number} warnFrom @param {number} badFrom */
const graded = (text, value, warnFrom, badFrom) => el('span', value >= badFrom ? 'bad' : value >= warnFrom ? 'warn' : '', text);

/** @type {PageMaker} */
export function playersPage(signal) {
  /** @type {Map<number, Scene>} */
  let scenes = new Map();

  /** @param {Player} player */
  function activity(player) {
    const scene = scenes.get(player.battle);
    if (!player.connected) return badge('Away', 'warn');
    if (scene) return el('a', { class: 'inline', href: sceneHref(scene) }, player.side && sideMark(player.side), untrusted(sceneName(scene)));
    return el('span', 'muted', player.encounter ? `Encounter ${player.encounter}` : 'In the lobby');
  }

  /** @type {Table<Player>} */
  const players = new Table({
    title: 'Players',
    empty: 'Nobody is connected. The join string is on the overview.',
    key: (p) => `${p.client} ${p.player}`,
    terms: (p) => [p.name, p.lobby, p.address, p.player, p.client],
    columns: [
      { title: 'Player', kind: 'wide', order: (p) => p.name, cell: (p) => [el('strong', {}, untrusted(p.name)), el('small', { title: `Player ID ${p.player}` }, [`#${p.client}`, p.address].filter(Boolean).join(' · '))] },
      { title: 'Lobby', order: (p) => p.lobby, cell: (p) => lobbyName(p.lobby) },
      { title: 'Where', order: (p) => p.battle, cell: activity },
      { title: 'Ping', kind: 'number', order: (p) => p.ping_ms, cell: (p) => p.connected && graded(`${count(p.ping_ms)} ms`, p.ping_ms, 150, 300) },
      { title: 'Loss', kind: 'number', order: (p) => p.loss, cell: (p) => p.connected && graded(`${(100 * p.loss).toFixed(1)}%`, p.loss, 0.03, 0.1) },
      { title: 'Down', kind: 'number', order: (p) => p.down_kbps, cell: (p) => p.connected && rate(p.down_kbps) },
      { title: 'Up', kind: 'number', order: (p) => p.up_kbps, cell: (p) => p.connected && rate(p.up_kbps) },
      { title: 'Actions', kind: 'actions', cell: (p) => [button('Kick', () => kick(p)), button('Ban', () => ban(p).then(refreshBans), 'danger')] },
    ],
  });

  /** @type {Table<Ban>} */
  const bans = new Table({
    title: 'Bans',
    empty: 'Nobody is banned.',
    key: (b) => b.player,
    terms: (b) => [b.name, b.player, b.address, b.message],
    columns: [
      { title: 'Player', kind: 'wide', order: (b) => b.name, cell: (b) => [el('strong', {}, untrusted(b.name || 'Unknown name')), el('small', {}, untrusted(b.player))] },
      { title: 'Address barred', cell: (b) => b.address && untrusted(b.address) },
      { title: 'Message', kind: 'wide', cell: (b) => b.message && untrusted(b.message) },
      { title: 'Since', order: (b) => Date.parse(b.at), cell: (b) => date(b.at) },
      { title: 'Actions', kind: 'actions', cell: (b) => button('Lift ban', () => unban(b).then(refreshBans)) },
    ],
  });
  const refreshBans = watch(signal, 'bans', 5000, (answer) => bans.show(answer.bans));

  return {
    title: 'Players',
    root: el('div', 'stack', players.root, bans.root),
    update(status) {
      scenes = new Map(status.scenes.map((scene) => [scene.id, scene]));
      players.show([...status.players].sort((a, b) => a.client - b.client));
    },
  };
}
