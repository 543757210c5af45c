// One player, also after leaving: its link, its refusals and its battles.

import { ban, kick, unban } from '../actions.js';
import { el, fill, untrusted } from '../dom.js';
import { date, words } from '../format.js';
import { watch } from '../watch.js';
import { button } from '../widgets/button.js';
import { facts } from '../widgets/card.js';
import { badge, lobbyName, playerName } from '../widgets/labels.js';
import { lagCard } from '../widgets/lag.js';
import { activity, departure, loss, ping } from '../widgets/presence.js';
import { refusalsTable, tally } from '../widgets/refusals.js';
import { resultsTable } from '../widgets/results.js';

/** @import {PageMaker, PlayerRecord, Status} from '../types.js' */

/** @type {PageMaker} */
export function playerPage(signal, id) {
  /** @type {Status} */
  let status;
  /** @type {PlayerRecord | undefined} */
  let record;
  const [title, state, tools, list] = [el('h2', 'inline'), el('span', 'inline'), el('div', 'tools'), el('dl', 'figures-inline plain')];
  const [lag, reasons, refusals] = [lagCard(), tally('Refusals by reason', 'Nothing of theirs has been refused.'), refusalsTable(true)];
  lag.root.hidden = true;

  function show() {
    if (!record) return;
    const here = status.players.find(({ player }) => player === id);
    const who = { player: id, name: here?.name || record.name || record.ban?.name || 'Unknown player', tag: record.tag };
    fill(title, playerName(who));
    fill(state, here ? badge('Here', 'good') : badge(record.known ? departure(record) : 'Not here lately'), record.ban && badge('Banned', 'bad'), record.demo && badge('Demo'));
    fill(tools,
      here && button('Kick', () => kick(who).then(refresh)),
      record.ban ? button('Lift ban', () => unban(who).then(refresh)) : button('Ban', () => ban(who).then(refresh), 'danger'));
    fill(list, ...facts([
      ['Where', here && activity(status, here)],
      ['Lobby', here && lobbyName(here.lobby)],
      ['Ping', here && ping(here)],
      ['Loss', here && loss(here)],
      ['Way', here?.way && words(here.way)],
      ['Address', here?.address || record.address],
      ['First seen', record.known && date(record.first_seen)],
      ['Last seen', record.known && !here && date(record.last_seen)],
      ['Banned', record.ban && `${date(record.ban.at)}${record.ban.address ? `, with ${record.ban.address}` : ''}`],
      ['Message', record.ban?.message && untrusted(record.ban.message)],
      ['Player ID', el('code', {}, id)],
    ]));
    lag.root.hidden = !here;
    if (here) lag.show(status, status.lag.filter(({ players }) => !players.length || players.includes(here.client)));
    reasons.show(record.refusals);
    refusals.show(record.recent, status.recording);
  }

  const refresh = watch(signal, `players/${id}`, 2000, (answer) => {
    record = answer;
    show();
  });
  return {
    title: 'Player',
    root: el('div', 'stack', el('section', 'card summary', el('header', {}, title, state, tools), list), lag.root, reasons.root, resultsTable(signal, id), refusals.root),
    update(news) {
      status = news;
      show();
    },
  };
}
