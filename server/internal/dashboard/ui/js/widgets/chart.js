// A line chart of the server's history. Pointing at it, or the arrow keys, read off a moment.

import { el, fill, svg } from '../dom.js';
import { clock, secondsBetween, time } from '../format.js';
import { card } from './card.js';

/** @import {Sample} from '../types.js' */
/** @typedef {{label: string, value: (sample: Sample) => number}} Series */

const minSpanS = 60;

/**
 * The least of 1, 2, 4, 6, 8 or 10 times a power of ten that holds the value.
 * @param {number} value
 */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 4, 6, 8].find((step) => step * power >= value) ?? 10);
}

export class Chart {
  /** @type {Sample[]} */
  #samples = [];
  /** @type {number | undefined} From 0 at the left edge to 1 at the right. */
  #cursor;
  #series;
  #format;
  #legend = el('div', 'chart-legend');
  #scale = el('div', 'chart-scale');
  #axis = el('div', 'chart-axis');
  #plot = svg('svg', { viewBox: '0 0 1000 100', preserveAspectRatio: 'none', 'aria-hidden': 'true' });

  /** @param {string} title @param {Series[]} series one or two; the first is filled @param {(value: number) => string} format */
  constructor(title, series, format) {
    this.#series = series;
    this.#format = format;
    const area = el('div', { class: 'chart-area', tabindex: 0, role: 'img', 'aria-label': `Chart of ${title.toLowerCase()}` }, this.#plot);
    this.root = card(title, [this.#legend], el('div', 'chart', this.#scale, area, this.#axis));

    area.addEventListener('pointermove', (event) => this.#point((event.clientX - area.getBoundingClientRect().left) / area.clientWidth));
    area.addEventListener('pointerleave', () => this.#point(undefined));
    area.addEventListener('blur', () => this.#point(undefined));
    area.addEventListener('keydown', ({ key }) => {
      if (key === 'ArrowLeft' || key === 'ArrowRight') this.#point((this.#cursor ?? 1) + (key === 'ArrowLeft' ? -0.02 : 0.02));
    });
  }

  /** @param {number | undefined} cursor */
  #point(cursor) {
    this.#cursor = cursor === undefined ? undefined : Math.min(1, Math.max(0, cursor));
    this.show(this.#samples);
  }

  /** @param {Sample[]} samples oldest first */
  show(samples) {
    this.#samples = samples;
    const last = samples.at(-1);
    if (!last) return;
    const spanS = Math.max(minSpanS, secondsBetween(samples[0].at, last.at));
    const xs = samples.map((sample) => 1000 * (1 - secondsBetween(sample.at, last.at) / spanS));
    const top = roundUp(Math.max(1, ...this.#series.flatMap(({ value }) => samples.map(value))));
    const lines = this.#series.map(({ value }) => samples.map((sample, i) => `${xs[i].toFixed(1)},${(100 - 100 * value(sample) / top).toFixed(1)}`).join(' '));
    const cursor = this.#cursor;
    const read = cursor === undefined ? samples.length - 1 : xs.findIndex((x) => x >= 1000 * cursor);

    fill(this.#plot,
      svg('path', { class: 'rule', d: 'M0 0H1000M0 50H1000M0 100H1000' }),
      svg('polygon', { class: 'under', points: `${xs[0]},100 ${lines[0]} 1000,100` }),
      ...lines.map((points, i) => svg('polyline', { class: `series-${i}`, points })).reverse(),
      cursor !== undefined && svg('path', { class: 'cursor', d: `M${xs[read]} 0V100` }));
    fill(this.#scale, ...[top, top / 2, 0].map((value) => el('span', {}, value ? this.#format(value) : '0')));
    fill(this.#axis, el('span', {}, `${clock(spanS)} ago`), el('span', {}, cursor === undefined ? 'now' : time(samples[read].at)));
    fill(this.#legend, ...this.#series.map(({ label, value }, i) =>
      el('span', 'inline', el('i', `series-${i}`), label, el('b', {}, this.#format(value(samples[read]))))));
  }
}
