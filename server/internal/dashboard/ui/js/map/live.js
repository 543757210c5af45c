// A viewer on a running scene. It reconnects by itself, and lets go of the stream in a hidden tab.

import { endBattle } from '../actions.js';
import { explain, hasStatus } from '../api.js';
import { el, fill, untrusted } from '../dom.js';
import { readFrames } from '../frames.js';
import { poll } from '../poll.js';
import { button, linkButton } from '../widgets/button.js';
import { sceneName } from '../widgets/labels.js';
import { Viewer } from './viewer.js';

/** @import {Child} from '../dom.js' */
/** @import {Scene, Status} from '../types.js' */

const retryMs = 2000;

export class LiveView {
  #viewer;
  #stream = new AbortController();
  #finished = false;

  /** @param {AbortSignal} signal @param {Scene} scene */
  constructor(signal, scene) {
    this.scene = scene;
    this.#viewer = new Viewer(signal);
    this.root = this.#viewer.root;
    fill(this.#viewer.title, untrusted(sceneName(scene)), !scene.place && el('small', {}, `Battle ${scene.id}`));
    this.#viewer.notify('Connecting…');
    signal.addEventListener('abort', () => this.#stream.abort());
    document.addEventListener('visibilitychange', () => document.hidden && this.#stream.abort(), { signal });
    poll(signal, retryMs, () => this.#read());
  }

  /**
   * Finds its scene in a status. The ID alone will not do, since a restarted server gives it out again.
   * @param {Status} status
   */
  sceneIn(status) {
    return status.scenes.find(({ id, opened }) => id === this.scene.id && opened === this.scene.opened);
  }

  /** @param {Status} status @param {Child[]} tools the page's own */
  update(status, ...tools) {
    const { scene } = this;
    const running = Boolean(this.sceneIn(status));
    if (!running && !this.#finished && this.#stream.signal.aborted) this.#finish();
    const action = running ? button('End battle', () => endBattle(scene), 'danger') : this.#viewer.hasResult && linkButton('Result', `#/results/${scene.key}`);
    fill(this.#viewer.tools, ...tools, !scene.place && action);
  }

  #finish() {
    this.#finished = true;
    this.#viewer.notify(this.scene.place ? 'Everybody has left.' : 'This battle is over.');
  }

  async #read() {
    if (this.#finished) return;
    const stream = this.#stream = new AbortController();
    let first = true;
    try {
      for await (const frame of readFrames(`battles/${this.scene.id}/stream`, stream.signal)) {
        if (first) this.#viewer.begin(frame, 1);
        else this.#viewer.push(frame);
        first = false;
        if (frame.end) this.#finished = true;
      }
      if (!this.#finished) this.#viewer.notify('Reconnecting…');
    } catch (error) {
      if (hasStatus(error, 404)) this.#finish();
      else if (!stream.signal.aborted && !this.#finished) this.#viewer.notify(`${explain(error)} Trying again…`);
    }
    stream.abort();
  }
}
