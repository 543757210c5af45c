// The map's colours and outlines. The sides differ in shape as well as in hue; base.css has the same two hues.

/** @import {Side} from '../types.js' */

export const colours = {
  ground: '#10161d',
  grid: '#19222c',
  horse: '#8b8172',
  object: '#262e38',
  hero: '#ffffff',
  melee: '#ffffff',
  missile: '#f5ecc4',
  shield: '#93a1b3',
  heal: '#5fd69b',
  refusal: '#ff5fa8',
  healthLost: '#39424e',
};

/** @type {Record<Side, {byHealth: string[], horse: string, fallen: string, object: string}>} Health runs from low to full. */
export const sideColours = {
  attackers: { byHealth: ['#96601f', '#cc832e', '#ffa53d'], horse: '#7d5a35', fallen: '#5c4328', object: '#b98a55' },
  defenders: { byHealth: ['#2f6a9c', '#418fce', '#55b4ff'], horse: '#3b6285', fallen: '#2a4863', object: '#5f8fb8' },
  '': { byHealth: ['#6f7a86', '#9ea9b5', '#d3dbe4'], horse: colours.horse, fallen: '#3d4148', object: '#88929e' },
};

// Outlines are x, y pairs in body radii, facing along x.
const arrowhead = [1.45, 0, -1, 1, -0.45, 0, -1, -1];
const drop = [1.45, 0, 0.35, 0.82, -0.35, 0.85, -0.88, 0.36, -0.88, -0.36, -0.35, -0.85, 0.35, -0.82];
const kite = [1.45, 0, -0.2, 0.95, -1, 0, -0.2, -0.95];

/** @type {Record<Side, number[]>} */
export const manOutlines = { attackers: arrowhead, defenders: drop, '': kite };
export const horseOutline = [2.9, 0, 1.2, 0.8, -1.7, 0.85, -2.2, 0, -1.7, -0.85, 1.2, -0.8];

// These are in an object's own radius.
export const hullOutline = [1, 0, 0.8, 0.28, 0.4, 0.45, -0.6, 0.45, -0.95, 0.3, -0.95, -0.3, -0.6, -0.45, 0.4, -0.45, 0.8, -0.28];
export const blockOutline = [1, 0, 0.7, 0.25, 0.7, 0.7, -0.7, 0.7, -0.7, -0.7, 0.7, -0.7, 0.7, -0.25];
