// Marks a replay's refusals and deaths along its slider.

import { fill, svg } from '../dom.js';

/** @import {ReplayEvents} from '../types.js' */

const slots = 200;

/** @param {{t: number}[]} events @param {number} durationS @returns {Map<number, number>} how many there are in each slot */
function bySlot(events, durationS) {
  const counts = new Map();
  for (const { t } of events) {
    const slot = Math.round(slots * Math.min(1, t / durationS));
    counts.set(slot, (counts.get(slot) ?? 0) + 1);
  }
  return counts;
}

export function timeline() {
  const root = svg('svg', { class: 'timeline', viewBox: `0 0 ${slots} 20`, preserveAspectRatio: 'none', role: 'img' });

  /**
   * Refusals hang from the top. Deaths stand on the bottom, the taller the more there are.
   * @param {ReplayEvents} events @param {number} durationS
   */
  function show({ refusals, deaths }, durationS) {
    const fallen = bySlot(deaths, durationS);
    const most = Math.max(...fallen.values());
    /** @param {string} kind @param {Map<number, number>} counts @param {(n: number) => string} stroke */
    const marks = (kind, counts, stroke) => counts.size > 0 && svg('path', { class: kind, d: [...counts].map(([slot, n]) => `M${slot} ${stroke(n)}`).join('') });
    root.ariaLabel = `Timeline of refusals (${refusals.length}) and deaths (${deaths.length})`;
    fill(root,
      marks('deaths', fallen, (n) => `20v-${(3 + 8 * n / most).toFixed(1)}`),
      marks('heroes', bySlot(deaths.filter(({ hero }) => hero), durationS), () => '20v-12'),
      marks('refusals', bySlot(refusals, durationS), () => '0v7'));
  }
  return { root, show };
}
