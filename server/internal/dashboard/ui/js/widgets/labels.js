// The small labels that several pages share.

import { el, untrusted } from '../dom.js';
import { count, isSameName, words } from '../format.js';
import { isWatcher } from '../token.js';

/** @import {Named, Outcome, Scene, Side, Status} from '../types.js' */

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

/** It is nothing for the default lobby. @param {string} code */
export const lobbyNote = (code) => code && el('span', {}, ' in ', untrusted(code));

/** @param {{location: string, scene: string}} battle */
export const whereabouts = (battle) => battle.location || battle.scene || 'Open field';

/** @param {Scene} scene */
export const sceneName = (scene) => (scene.place ? `${scene.place}, ${scene.location}` : whereabouts(scene));

/** @param {Scene} scene */
export const sceneHref = (scene) => `#/${scene.place ? 'places' : 'battles'}/${scene.key}`;

/** @param {string} key a replay's @param {number} atS @param {number} [agent] */
export const momentHref = (key, atS, agent) => `#/replays/${key}?t=${atS.toFixed(2)}${agent === undefined ? '' : `&agent=${agent}`}`;

/** @param {Outcome} outcome */
export const verdict = (outcome) => (outcome.winner ? `${words(outcome.winner)} win` : 'No winner');

// The server searches results by these words too: see internal/store/words.go.

/** @type {Record<string, string>} */
const endings = {
  defeat: 'Fought to the last man',
  retreat: 'By retreat',
  surrender: 'By surrender',
  abandoned: 'Abandoned',
  aborted: 'Aborted',
};

/** @type {Record<string, string>} */
const causes = {
  admin: 'ended by the host',
  shutdown: 'the server was stopped',
  failure: 'the battle crashed',
  not_resumed: 'not resumed after a crash',
  nobody_returned: 'nobody came back after a restart',
  node_lost: 'its battle node was lost',
};

/** @param {Outcome} outcome */
export const ending = ({ reason, cause }) => (cause ? `Interrupted: ${causes[cause] ?? cause}` : endings[reason] ?? words(reason));

/** @param {Outcome} outcome */
export const outcomeLabel = (outcome) => [
  el('span', 'inline', outcome.winner && sideMark(outcome.winner), verdict(outcome)),
  el('small', {}, ending(outcome)),
];

/**
 * A name, and the tag that tells it from a namesake's. The tag stands apart, so that no name can imitate one or push it out.
 * @param {Named} who
 */
export const playerName = ({ name, tag }) => el('span', 'name', untrusted(name), tag && el('span', 'tag', `#${tag}`));

/** @param {Named & {player: string}} who */
export const playerLink = (who) => (who.player && !isWatcher ? el('a', { href: `#/players/${who.player}` }, playerName(who)) : playerName(who));

const shortestTagDigits = 4;

/**
 * Tags the namesakes of one battle as the server does: by as much of their player IDs as tells them apart.
 * @template {{name: string, player: string, client: number}} T
 * @param {T[]} players
 * @returns {(T & Named)[]}
 */
export const withTags = (players) => players.map((p) => {
  const namesakes = players.filter((other) => other.client !== p.client && isSameName(other.name, p.name));
  let digits = shortestTagDigits;
  while (digits < p.player.length && namesakes.some(({ player }) => player !== p.player && player.startsWith(p.player.slice(0, digits)))) digits++;
  return { ...p, tag: namesakes.length ? p.player.slice(0, digits) || String(p.client) : '' };
});

const namesListed = 4;

/**
 * The first few names, and how many more there are.
 * @param {Named[]} names
 */
export function nameList(names) {
  const shown = names.slice(0, namesListed);
  return el('span', 'names', ...shown.map(playerName), names.length > shown.length && el('span', 'muted', `+${count(names.length - shown.length)}`));
}

/**
 * @param {Status} status
 * @returns {(client: number) => Named}
 */
export function namesIn(status) {
  const players = new Map(status.players.map((player) => [player.client, player]));
  return (client) => players.get(client) ?? { name: `Client ${client}` };
}
