// A viewer on a running scene. It reconnects by itself, and lets go of the stream in a hidden tab.

import { endBattle } from '../actions.js';
import { explain, hasStatus } from '../api.js';
import { el, fill, untrusted } from '../dom.js';
import { readFrames } from '../frames.js';
import { poll } from '../poll.js';
import { isWatcher } from '../token.js';
import { button, linkButton } from '../widgets/button.js';
import { nameList, namesIn, sceneName } from '../widgets/labels.js';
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

  /** @param {Status} status */
  sceneIn(status) {
    return status.scenes.find(({ key }) => key === this.scene.key);
  }

  /** @param {Status} status @param {Child[]} tools the page's own */
  update(status, ...tools) {
    const { scene } = this;
    const running = this.sceneIn(status);
    const waitingFor = running?.waiting_for ?? [];
    if (running) this.#viewer.tag(status.players.filter(({ battle }) => battle === running.id));
    fill(this.#viewer.holdUp, waitingFor.length > 0 && 'Waiting for these to load', waitingFor.length > 0 && nameList(waitingFor.map(namesIn(status))));
    if (!running && !this.#finished && this.#stream.signal.aborted) this.#finish();
    const action = running ? !isWatcher && button('End battle', () => endBattle(scene), 'danger') : this.#viewer.hasResult && linkButton('Result', `#/results/${scene.key}`);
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
      for await (const frame of readFrames(`battles/${this.scene.key}/stream`, stream.signal)) {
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
