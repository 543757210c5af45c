// What part of the field is on show. North is up: y grows upwards on the field and downwards on the screen.

/** @import {Field, Pickable} from './field.js' */

const minPxPerM = 0.01;
const maxPxPerM = 80;
const minFitM = 24;
const marginPx = 28;
const easeMs = 350;

/** @param {number} pxPerM */
const bounded = (pxPerM) => Math.min(maxPxPerM, Math.max(minPxPerM, pxPerM));

export class Camera {
  x = 0;
  y = 0;
  pxPerM = 4;
  widthPx = 0;
  heightPx = 0;
  /** @type {'fit' | 'follow' | 'free'} */
  mode = 'fit';
  /** Whether the next fit is taken at once, without easing. */
  cut = true;

  /** @param {number} x */
  screenX(x) {
    return (x - this.x) * this.pxPerM + this.widthPx / 2;
  }

  /** @param {number} y */
  screenY(y) {
    return (this.y - y) * this.pxPerM + this.heightPx / 2;
  }

  /** @param {number} xPx @param {number} yPx */
  pointAt(xPx, yPx) {
    return { x: this.x + (xPx - this.widthPx / 2) / this.pxPerM, y: this.y - (yPx - this.heightPx / 2) / this.pxPerM };
  }

  /** @param {number} rightPx @param {number} downPx how far the field is dragged */
  pan(rightPx, downPx) {
    this.mode = 'free';
    this.x -= rightPx / this.pxPerM;
    this.y += downPx / this.pxPerM;
  }

  /**
   * Keeps the given point still, or the agent that is being followed.
   * @param {number} factor
   */
  zoom(factor, xPx = this.widthPx / 2, yPx = this.heightPx / 2) {
    const anchor = this.pointAt(xPx, yPx);
    this.pxPerM = bounded(this.pxPerM * factor);
    if (this.mode !== 'follow') this.pan(xPx - this.screenX(anchor.x), yPx - this.screenY(anchor.y));
  }

  /**
   * Eases towards what the mode asks for.
   * @param {Field} field @param {Pickable | undefined} picked @param {number} elapsedMs
   * @returns {boolean} whether it moved
   */
  track({ agents, objects }, picked, elapsedMs) {
    const share = 1 - Math.exp(-elapsedMs / easeMs);
    if (this.mode === 'follow' && picked) return this.#approach(picked.shown.x, picked.shown.y, this.pxPerM, Math.min(1, 3 * share));
    if (this.mode !== 'fit' || agents.size + objects.size === 0 || !this.widthPx) return false;

    let [west, east, south, north] = [Infinity, -Infinity, Infinity, -Infinity];
    const include = (/** @type {{x: number, y: number}} */ { x, y }, /** @type {number} */ radiusM) => {
      west = Math.min(west, x - radiusM);
      east = Math.max(east, x + radiusM);
      south = Math.min(south, y - radiusM);
      north = Math.max(north, y + radiusM);
    };
    for (const { shown } of agents.values()) include(shown, 0);
    for (const { shown, radiusM } of objects.values()) include(shown, radiusM);
    const pxPerM = bounded(Math.min(
      (this.widthPx - 2 * marginPx) / Math.max(minFitM, east - west),
      (this.heightPx - 2 * marginPx) / Math.max(minFitM, north - south)));
    const moved = this.#approach((west + east) / 2, (south + north) / 2, pxPerM, this.cut ? 1 : share);
    this.cut = false;
    return moved;
  }

  /** @param {number} x @param {number} y @param {number} pxPerM @param {number} share of the way */
  #approach(x, y, pxPerM, share) {
    const ratio = pxPerM / this.pxPerM;
    if (Math.hypot(x - this.x, y - this.y) * this.pxPerM < 0.2 && Math.abs(ratio - 1) < 0.001) return false;
    this.x += (x - this.x) * share;
    this.y += (y - this.y) * share;
    this.pxPerM *= ratio ** share;
    return true;
  }

  /** A round length, 1, 2 or 5 times a power of ten, for the grid and the scale bar. */
  gridM() {
    const mostM = 120 / this.pxPerM;
    const power = 10 ** Math.floor(Math.log10(mostM));
    return power * ([5, 2].find((step) => step * power <= mostM) ?? 1);
  }
}
