// Turns frames that arrive unevenly into a time that runs evenly.

/** @import {Frame} from '../types.js' */
/** @import {Field} from './field.js' */

const frameS = 0.1;
const aimedLagFrames = 1.5;
const maxLagFrames = 10;

export class Playhead {
  /** The moment on show, in seconds since the scene opened. */
  atS = 0;
  /** Seconds of the scene in one of ours; 0 in a pause. */
  speed = 0;
  /** @type {Frame[]} */
  #queue = [];
  #field;

  /** @param {Field} field */
  constructor(field) {
    this.#field = field;
  }

  /** @param {Frame} frame the first of a stream @param {number} speed */
  begin(frame, speed) {
    this.#queue = [];
    this.#field.begin(frame);
    this.atS = frame.t;
    this.speed = speed;
  }

  /** @param {Frame} frame */
  push(frame) {
    this.#queue.push(frame);
    // A window that is covered gets no animation frames, and must not hoard the stream.
    if (this.#queue.length > 2 * maxLagFrames) this.advance(0);
  }

  /**
   * Runs a little behind the newest frame, and hurries or dawdles to stay there.
   * @param {number} elapsedMs
   * @returns {boolean} whether anything may have changed
   */
  advance(elapsedMs) {
    if (!this.speed) return false;
    const field = this.#field;
    const stepS = frameS * Math.max(1, this.speed);
    const newestS = this.#queue.at(-1)?.t ?? field.toS;
    const lagFrames = (newestS - this.atS) / stepS;
    const busy = lagFrames > 0 || this.#queue.length > 0 || field.blows.length > 0 || field.flags.length > 0;

    if (lagFrames > maxLagFrames) this.atS = newestS - aimedLagFrames * stepS;
    else this.atS = Math.min(newestS, this.atS + elapsedMs / 1000 * this.speed * (1 + 0.15 * (lagFrames - aimedLagFrames)));
    field.age(elapsedMs);
    while (this.atS >= field.toS) {
      const frame = this.#queue.shift();
      if (!frame) break;
      field.apply(frame);
    }
    return busy;
  }
}
