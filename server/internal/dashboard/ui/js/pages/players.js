// Who is on the server, who was, and who is kept off it.

import { ban, kick, unban } from '../actions.js';
import { el, untrusted } from '../dom.js';
import { count, date } from '../format.js';
import { faults } from '../reasons.js';
import { watch } from '../watch.js';
import { button } from '../widgets/button.js';
import { badge, lobbyNote, playerLink } from '../widgets/labels.js';
import { lagBadge } from '../widgets/lag.js';
import { activity, departure, loss, ping, traffic } from '../widgets/presence.js';
import { Table } from '../widgets/table.js';

/** @import {Acquaintance, Ban, PageMaker, Player, Status} from '../types.js' */

/** @type {PageMaker} */
export function playersPage(signal) {
  /** @type {Status} */
  let status;
  /** @type {Acquaintance[] | undefined} */
  let known;
  /** @type {Set<string>} */
  let banned = new Set();

  /** @param {Player} player */
  const lagOf = (player) => status.lag.filter((finding) => finding.players.includes(player.client)).map(lagBadge).at(0);

  /** @type {Table<Player>} */
  const players = new Table({
    title: 'Players',
    empty: 'Nobody is connected. The join string is under Invite.',
    key: (p) => p.player,
    terms: (p) => [p.name, `#${p.tag}`, p.lobby, p.address, p.player, p.way],
    columns: [
      { title: 'Player', kind: 'wide', order: (p) => p.name, cell: (p) => [playerLink(p), el('small', {}, [p.address, p.way !== 'direct' && p.way].filter(Boolean).join(' · '))] },
      { title: 'Where', order: (p) => p.battle, cell: (p) => [activity(status, p), el('small', {}, lagOf(p) ?? lobbyNote(p.lobby))] },
      { title: 'Ping', kind: 'number', order: (p) => p.ping_ms, cell: ping },
      { title: 'Loss', kind: 'number', order: (p) => p.loss, cell: loss },
      { title: 'Traffic', order: (p) => p.down_kbps, cell: traffic },
      { title: 'Actions', kind: 'actions', cell: (p) => [button('Kick', () => kick(p)), button('Ban', () => ban(p).then(refreshBans), 'danger')] },
    ],
  });

  /** @type {Table<Acquaintance>} */
  const recent = new Table({
    title: 'Recent players',
    empty: 'Those who leave are listed here.',
    key: (p) => p.player,
    terms: (p) => [p.name, `#${p.tag}`, p.address, p.player, departure(p)],
    columns: [
      { title: 'Player', kind: 'wide', order: (p) => p.name, cell: (p) => [playerLink(p), el('small', {}, p.address)] },
      { title: 'Last seen', order: (p) => Date.parse(p.last_seen), cell: (p) => [date(p.last_seen), el('small', {}, departure(p))] },
      { title: 'Refusals', kind: 'number', order: (p) => faults(p.refusals), cell: (p) => count(faults(p.refusals)) },
      { title: 'Actions', kind: 'actions', cell: (p) => (banned.has(p.player) ? badge('Banned', 'bad') : button('Ban', () => ban(p).then(refreshBans), 'danger')) },
    ],
  });

  /** @param {Ban} entry */
  const tagged = (entry) => ({ ...entry, name: entry.name || 'Unknown name', tag: known?.find(({ player }) => player === entry.player)?.tag });

  /** @type {Table<Ban>} */
  const bans = new Table({
    title: 'Bans',
    empty: 'Nobody is banned.',
    key: (b) => b.player,
    terms: (b) => [b.name, b.player, b.address, b.message],
    columns: [
      { title: 'Player', kind: 'wide', order: (b) => b.name, cell: (b) => [playerLink(tagged(b)), el('small', {}, untrusted(b.player))] },
      { title: 'Address barred', cell: (b) => b.address && untrusted(b.address) },
      { title: 'Message', kind: 'wide', cell: (b) => b.message && untrusted(b.message) },
      { title: 'Since', order: (b) => Date.parse(b.at), cell: (b) => date(b.at) },
      { title: 'Actions', kind: 'actions', cell: (b) => button('Lift ban', () => unban(tagged(b)).then(refreshBans)) },
    ],
  });

  function showRecent() {
    const present = new Set(status.players.map(({ player }) => player));
    if (known) recent.show(known.filter(({ player }) => !present.has(player)));
  }
  const refreshBans = watch(signal, 'bans', 3000, (/** @type {{bans: Ban[]}} */ answer) => {
    banned = new Set(answer.bans.map(({ player }) => player));
    bans.show(answer.bans);
  });
  watch(signal, 'players', 3000, (answer) => {
    known = answer.players;
    showRecent();
  });

  return {
    title: 'Players',
    root: el('div', 'stack', players.root, recent.root, bans.root),
    update(news) {
      status = news;
      players.show([...status.players].sort((a, b) => a.client - b.client));
      showRecent();
    },
  };
}
