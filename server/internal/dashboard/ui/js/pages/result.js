// One battle's result: who did what, and what each party lost.

import { explain, get, hasStatus } from '../api.js';
import { el, fill, untrusted } from '../dom.js';
import { clock, count, date, secondsBetween, words } from '../format.js';
import { poll } from '../poll.js';
import { isWatcher } from '../token.js';
import { watch } from '../watch.js';
import { linkButton } from '../widgets/button.js';
import { emptyState, facts } from '../widgets/card.js';
import { badge, ending, lobbyName, sideLabel, sideMark, verdict, whereabouts } from '../widgets/labels.js';
import { casualtyTables, fates, totalOf } from './casualties.js';

/** @import {PageMaker, Replay, Result, Side} from '../types.js' */

/** @param {Result} result @param {Side} side */
function sideTotals(result, side) {
  const parties = result.parties.filter((party) => party.side === side);
  const troops = parties.flatMap((party) => party.troops);
  return el('section', 'card summary',
    el('header', {}, el('h3', {}, sideLabel(side)), el('small', {}, 'men and horses')),
    el('dl', 'figures-inline', ...facts([
      ...fates.map((fate) => /** @type {[string, string]} */ ([words(fate), count(totalOf(troops, fate))])),
      ['Reserves', count(parties.reduce((sum, party) => sum + party.reserves, 0))],
    ])));
}

/** @param {Result} result @param {HTMLElement} tools */
const report = (result, tools) => el('div', 'stack',
  el('section', 'card summary',
    el('header', {}, el('h2', 'inline', result.winner && sideMark(result.winner), verdict(result)), result.demo && badge('Demo: not stored'), tools),
    el('dl', 'figures-inline plain', ...facts([
      ['Location', untrusted(whereabouts(result))],
      ['How', ending(result)],
      ['Ended', date(result.ended)],
      ['Length', clock(secondsBetween(result.started, result.ended))],
      ['Lobby', !isWatcher && lobbyName(result.lobby)],
      ['Scene', result.scene && untrusted(result.scene)],
    ]))),
  el('div', 'halves', sideTotals(result, 'attackers'), sideTotals(result, 'defenders')),
  ...casualtyTables(result));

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
      if (settled) root.replaceChildren(report(answer, tools));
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
