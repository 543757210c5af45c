// Plays a replay into a viewer. A pause closes the stream; a seek or another speed opens a new one.

import { explain } from '../api.js';
import { readFrames } from '../frames.js';

/** @import {Viewer} from './viewer.js' */

export class Playback {
  speed = 1;
  #key;
  #viewer;
  #life;
  #stream = new AbortController();
  /** @type {number | undefined} Where the request that has yet to yield a frame starts. */
  #askedS;
  /** @type {number | undefined} What to ask for next. A seek costs the server time, so there is one at a time. */
  #wantedS;

  /** @param {AbortSignal} signal @param {string} key @param {Viewer} viewer @param {number} [pausedAtS] without it, it plays from the start */
  constructor(signal, key, viewer, pausedAtS) {
    this.playing = pausedAtS === undefined;
    this.#key = key;
    this.#viewer = viewer;
    this.#life = signal;
    signal.addEventListener('abort', () => this.#stream.abort());
    document.addEventListener('visibilitychange', () => document.hidden && this.pause(), { signal });
    this.seek(pausedAtS ?? 0);
  }

  get seeking() {
    return this.#askedS !== undefined;
  }

  /** Where it is, or is about to be. */
  get atS() {
    return this.#wantedS ?? this.#askedS ?? this.#viewer.atS;
  }

  get ended() {
    return this.#viewer.ended && !this.seeking;
  }

  play() {
    this.playing = true;
    this.seek(this.ended ? 0 : this.atS);
  }

  /** Plays on from an end that has turned out to be none. */
  goOn() {
    this.playing = true;
    this.seek(this.atS);
  }

  pause() {
    if (!this.playing) return;
    this.playing = false;
    if (this.seeking) {
      this.#wantedS = this.atS;
      return;
    }
    this.#stream.abort();
    if (!this.ended) this.#viewer.freeze();
  }

  /** @param {number} speed */
  setSpeed(speed) {
    this.speed = speed;
    if (this.playing) this.seek(this.atS);
  }

  /** @param {number} toS */
  seek(toS) {
    if (this.seeking) this.#wantedS = toS;
    else if (!this.#life.aborted) this.#read(toS);
  }

  /** @param {number} fromS */
  async #read(fromS) {
    this.#stream.abort();
    const { signal } = this.#stream = new AbortController();
    const speed = this.playing ? this.speed : 0;
    this.#askedS = fromS;
    this.#viewer.freeze();
    this.#viewer.notify('Seeking…');
    let problem = 'The replay broke off.';
    try {
      let first = true;
      let complete = false;
      for await (const frame of readFrames(`replays/${this.#key}/stream?from_s=${fromS.toFixed(2)}&speed=${speed}`, signal)) {
        complete = !speed || Boolean(frame.end);
        if (first) this.#viewer.begin(frame, speed);
        else this.#viewer.push(frame);
        if (first && this.#settle()) return;
        first = false;
      }
      if (complete) return;
    } catch (error) {
      problem = explain(error);
    }
    if (signal.aborted) return;
    this.playing = false;
    this.#viewer.notify(problem);
    this.#settle();
  }

  /** Ends the seek under way, and reports whether another was waiting. */
  #settle() {
    const wantedS = this.#wantedS;
    this.#askedS = this.#wantedS = undefined;
    if (wantedS !== undefined) this.seek(wantedS);
    return wantedS !== undefined;
  }
}
