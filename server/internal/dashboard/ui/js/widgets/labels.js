// The small labels that several pages share.

import { el, untrusted } from '../dom.js';
import { count, words } from '../format.js';

/** @import {Outcome, Scene, Side, Status} from '../types.js' */

/** @param {string} text @param {'' | 'good' | 'warn' | 'bad'} tone */
export const badge = (text, tone = '') => el('span', `badge ${tone}`, text);

/**
 * A side's shape as on the map, so that colour is never the only sign.
 * @param {Side} side
 */
export const sideMark = (side) => el('span', { class: `mark ${side}`, role: 'img', 'aria-label': side || 'no side' });

/** @param {Side} side */
export const sideLabel = (side) => side && el('span', 'inline', sideMark(side), words(side));

/** @param {string} phase */
export const phaseBadge = (phase) => badge(words(phase), phase === 'fighting' ? 'good' : 'warn');

/** @param {string} code */
export const lobbyName = (code) => (code ? untrusted(code) : el('span', 'muted', 'Default'));

/** @param {{location: string, scene: string}} battle */
export const whereabouts = (battle) => battle.location || battle.scene || 'Open field';

/** @param {Scene} scene */
export const sceneName = (scene) => (scene.place ? `${scene.place}, ${scene.location}` : whereabouts(scene));

/** @param {Scene} scene */
export const sceneHref = (scene) => `#/${scene.place ? 'places' : 'battles'}/${scene.id}`;

/** @param {Outcome} outcome */
export const verdict = (outcome) => (outcome.winner ? `${words(outcome.winner)} win` : 'No winner');

/** @type {Record<string, string>} */
const endings = {
  defeat: 'Fought to the last man',
  retreat: 'By retreat',
  surrender: 'By surrender',
  abandoned: 'Abandoned',
  aborted: 'Aborted',
};

/** @param {Outcome} outcome */
export const ending = (outcome) => endings[outcome.reason] ?? words(outcome.reason);

/** @param {Outcome} outcome */
export const outcomeLabel = (outcome) => [
  el('span', 'inline', outcome.winner && sideMark(outcome.winner), verdict(outcome)),
  el('small', {}, ending(outcome)),
];

/**
 * The first few names, and how many more there are.
 * @param {string[]} names
 */
export function nameList(names) {
  const shown = names.slice(0, 3);
  return el('span', 'names', ...shown.map(untrusted), names.length > shown.length && el('span', 'muted', `+${count(names.length - shown.length)}`));
}

/**
 * @param {Status} status
 * @returns {(client: number) => string}
 */
export function namesIn(status) {
  const names = new Map(status.players.map((player) => [player.client, player.name]));
  return (client) => names.get(client) ?? `Client ${client}`;
}
