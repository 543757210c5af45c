// Where a player is, and how its link is doing.

import { el, untrusted } from '../dom.js';
import { count, rate, words } from '../format.js';
import { badge, sceneHref, sceneName, sideMark } from './labels.js';

/** @import {Acquaintance, Player, Status} from '../types.js' */

/** @param {string} text @param {number} value @param {number} warnFrom @param {number} badFrom */
const graded = (text, value, warnFrom, badFrom) => el('span', value >= badFrom ? 'bad' : value >= warnFrom ? 'warn' : '', text);

/** @param {Player} p */
export const ping = (p) => p.connected && graded(`${count(p.ping_ms)} ms`, p.ping_ms, 150, 250);

/** @param {Player} p */
export const loss = (p) => p.connected && graded(`${(100 * p.loss).toFixed(1)}%`, p.loss, 0.03, 0.05);

/** @param {Player} p */
export const traffic = (p) => (p.connected ? [el('span', { title: 'To the player' }, `↓ ${rate(p.down_kbps)}`), el('small', { title: 'From the player' }, `↑ ${rate(p.up_kbps)}`)] : []);

/** @param {Status} status @param {Player} player */
export function activity(status, player) {
  const scene = status.scenes.find(({ id }) => id === player.battle);
  if (!player.connected) return badge('Away', 'warn');
  if (scene) return el('a', { class: 'inline', href: sceneHref(scene) }, player.side && sideMark(player.side), untrusted(sceneName(scene)));
  return el('span', 'muted', player.encounter ? `Encounter ${player.encounter}` : 'In the lobby');
}

/** @type {Record<string, string>} */
const departures = { '': 'Here when the server stopped', dropped: 'Lost the connection' };

/** @param {Acquaintance} player who is not here */
export const departure = (player) => departures[player.departure] ?? words(player.departure);
