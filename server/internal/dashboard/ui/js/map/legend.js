// Says what the map's signs mean.

import { el, svg } from '../dom.js';
import { blockOutline, colours, horseOutline, hullOutline, manOutlines, sideColours } from './shapes.js';

/** @param {number[]} outline @param {string} fill */
const body = (outline, fill, scale = 4.5) => svg('polygon', { points: outline.map((n) => n * scale).join(' '), fill });

/** @param {string} d @param {string} stroke */
const trace = (d, stroke) => svg('path', { d, stroke, fill: 'none', 'stroke-width': 1.3 });

const ring = 'M5 0a5 5 0 1 0-10 0 5 5 0 1 0 10 0';

export function legend() {
  /** @type {[string, SVGElement][]} */
  const signs = [
    ['Attacker', body(manOutlines.attackers, sideColours.attackers.byHealth[2])],
    ['Defender', body(manOutlines.defenders, sideColours.defenders.byHealth[2])],
    ['Darker when hurt', body(manOutlines.attackers, sideColours.attackers.byHealth[0])],
    ['Horse', body(horseOutline, colours.horse, 3)],
    ['Object', body(blockOutline, sideColours[''].object, 7)],
    ['Carries men', body(hullOutline, sideColours[''].object, 9)],
    ['Hero', trace(ring, colours.hero)],
    ['Fallen', trace('M-4-4l8 8M-4 4l8-8', '#8a7359')],
    ['Blow or harm', trace('M0-2v-4M0 2v4M2 1l3.5 2M-2-1l-3.5-2M2-1l3.5-2M-2 1l-3.5 2', colours.melee)],
    ['Missile hit', trace('M-8 4L8-4', colours.missile)],
    ['Refusal', trace(ring, colours.refusal)],
    ['Corrected from', trace('M-9 0h3M-3 0h3M3-3l6 6M3 3l6-6', colours.refusal)],
  ];
  return el('ul', { class: 'legend', 'aria-label': 'Legend' },
    ...signs.map(([label, sign]) => el('li', {}, svg('svg', { viewBox: '-10 -7 20 14', 'aria-hidden': 'true' }, sign), label)));
}
