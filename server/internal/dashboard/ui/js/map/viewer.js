// The map with its panels. Whoever owns it feeds it frames, live or from a replay.

import { el, fill } from '../dom.js';
import { clock, decimal, words } from '../format.js';
import { iconButton } from '../widgets/button.js';
import { badge, ending, phaseBadge, sideMark, verdict } from '../widgets/labels.js';
import { Camera } from './camera.js';
import { detailsCard } from './details.js';
import { Field } from './field.js';
import { Forces } from './forces.js';
import { keyHelp, listenForGestures, zoomStep } from './gestures.js';
import { legend } from './legend.js';
import { SceneObject } from './objects.js';
import { Painter } from './painter.js';
import { Playhead } from './playhead.js';

/** @import {Frame} from '../types.js' */
/** @import {Pickable} from './field.js' */

const panelsEveryMs = 200;
const tapReachPx = 20;
const followPxPerM = 14;

/** @type {Record<string, string>} */
const endsWithoutResult = {
  cut_short: 'The recording ends here',
  damaged: 'The replay is damaged',
  missing: 'The replay is gone',
  emptied: 'Everybody has left',
  shutdown: 'The server has stopped',
  battle_failed: 'The battle has crashed',
};

export class Viewer {
  #field = new Field();
  #playhead = new Playhead(this.#field);
  #camera = new Camera();
  /** @type {Pickable | undefined} */
  #picked;
  /** @type {number | undefined} An agent to pick in the next stream's first frame. */
  #wantedAgent;
  #dirty = true;
  #panelsDueMs = 0;

  #canvas = el('canvas', { tabindex: 0, role: 'application', 'aria-label': `Map. ${keyHelp}` });
  #painter = new Painter(this.#canvas, this.#camera);
  #forces = new Forces((party) => this.#pickLeader(party));
  #details = detailsCard({ follow: () => this.#follow(), unpick: () => this.#unpick() });
  #fitButton = iconButton('fit', 'Fit the battle', () => this.#fit());
  #progress = el('span', 'progress');
  #scaleBar = el('div', 'scale-bar');
  #notice = el('p', { class: 'map-notice', role: 'status' });
  #outcome = el('div', { class: 'outcome', role: 'status' });

  /** For the owner to fill. */
  title = el('h2');
  tools = el('div', 'tools');
  footer = el('div');
  holdUp = el('div', { class: 'outcome hold-up', role: 'status' });
  /** Called several times a second, when the panels are brought up to date. */
  onProgress = () => {};

  /** @param {AbortSignal} signal */
  constructor(signal) {
    const camera = this.#camera;
    const zoomButtons = el('div', 'map-buttons',
      iconButton('plus', 'Zoom in', () => this.#steer(() => camera.zoom(zoomStep))),
      iconButton('minus', 'Zoom out', () => this.#steer(() => camera.zoom(1 / zoomStep))),
      this.#fitButton);
    const stage = el('div', 'stage', this.#canvas, el('p', { class: 'key-help', 'aria-hidden': 'true' }, keyHelp),
      zoomButtons, this.#scaleBar, this.#outcome, this.holdUp, this.#notice);
    this.root = el('section', 'card viewer',
      el('header', 'card-head', this.title, this.#progress, this.tools),
      el('div', 'viewer-body', el('div', 'viewer-map', stage, this.footer, this.#details.root, legend()), this.#forces.root));

    listenForGestures(this.#canvas, {
      pan: (rightPx, downPx) => this.#steer(() => camera.pan(rightPx, downPx)),
      zoom: (factor, xPx, yPx) => this.#steer(() => camera.zoom(factor, xPx, yPx)),
      tap: (xPx, yPx) => this.#pickAt(camera.pointAt(xPx, yPx)),
      fit: () => this.#fit(),
      cycle: (step) => this.#cycle(step),
      unpick: () => this.#unpick(),
    });
    const sizes = new ResizeObserver(([{ contentRect }]) => this.#steer(() => {
      camera.widthPx = contentRect.width;
      camera.heightPx = contentRect.height;
    }));
    sizes.observe(stage);
    signal.addEventListener('abort', () => sizes.disconnect());
    this.#animate(signal);
  }

  /** The moment on show, in seconds since the scene opened. */
  get atS() {
    return this.#playhead.atS;
  }

  /** Whether the last frame is on show. */
  get ended() {
    return Boolean(this.#field.outcome);
  }

  get hasResult() {
    const { outcome } = this.#field;
    return outcome !== undefined && !endsWithoutResult[outcome.reason];
  }

  /**
   * Shows the first frame of a stream. The view and what is picked carry over from the stream before.
   * @param {Frame} frame @param {number} speed
   */
  begin(frame, speed) {
    this.#playhead.begin(frame, speed);
    const { agents, objects } = this.#field;
    const wanted = this.#wantedAgent === undefined ? undefined : agents.get(this.#wantedAgent);
    this.#pick(wanted ?? (this.#picked && (this.#picked instanceof SceneObject ? objects : agents).get(this.#picked.id)));
    if (wanted && this.#camera.mode === 'free') this.#camera.mode = 'follow';
    this.notify('');
  }

  /** @param {number | undefined} agent */
  pickOnceShown(agent) {
    this.#pick(undefined);
    this.#wantedAgent = agent;
  }

  get pickedAgent() {
    return this.#wantedAgent ?? (this.#picked instanceof SceneObject ? undefined : this.#picked?.id);
  }

  /** @param {{client: number, tag?: string}[]} players with the tags that the other pages show */
  tag(players) {
    for (const { client, tag } of players) this.#field.tags.set(client, tag ?? '');
  }

  /** @param {string} name @param {number} client */
  named(name, client) {
    return this.#field.named(name, client);
  }

  /** @param {Frame} frame */
  push(frame) {
    this.#playhead.push(frame);
  }

  freeze() {
    this.#playhead.speed = 0;
  }

  /** @param {string} text shown over the map, until it is replaced by none */
  notify(text) {
    fill(this.#notice, text);
  }

  /** @param {AbortSignal} signal */
  #animate(signal) {
    let lastMs = performance.now();
    const step = (/** @type {number} */ nowMs) => {
      if (signal.aborted) return;
      requestAnimationFrame(step);
      const elapsedMs = Math.max(0, nowMs - lastMs);
      lastMs = nowMs;
      const changed = this.#playhead.advance(elapsedMs) || this.#dirty;
      if (changed) this.#field.interpolate(this.atS);
      if (this.#camera.track(this.#field, this.#picked, elapsedMs) || changed) this.#draw();
      if (nowMs >= this.#panelsDueMs) {
        this.#panelsDueMs = nowMs + panelsEveryMs;
        this.#showPanels();
      }
    };
    requestAnimationFrame(step);
  }

  #draw() {
    this.#dirty = false;
    this.#painter.paint(this.#field, this.#picked);
    const gridM = this.#camera.gridM();
    this.#scaleBar.style.width = `${Math.round(gridM * this.#camera.pxPerM)}px`;
    fill(this.#scaleBar, gridM >= 1000 ? `${decimal(gridM / 1000)} km` : `${decimal(gridM)} m`);
  }

  #showPanels() {
    const { phase, outcome, timeScale } = this.#field;
    const pace = !outcome && timeScale !== 1 && badge(timeScale ? `Time ×${decimal(timeScale)}` : 'Time paused', 'warn');
    fill(this.#progress, outcome ? badge(this.hasResult ? 'Over' : 'Stopped') : phase && phaseBadge(phase), pace, phase && el('time', {}, clock(this.atS)));
    if (outcome && endsWithoutResult[outcome.reason]) fill(this.#outcome, el('strong', {}, endsWithoutResult[outcome.reason]), outcome.detail && `${words(outcome.detail)}.`);
    else fill(this.#outcome, outcome && el('strong', 'inline', outcome.winner && sideMark(outcome.winner), verdict(outcome)), outcome && ending(outcome));
    this.holdUp.hidden = phase !== 'loading';
    this.#forces.show(this.#field);
    this.#details.show(this.#field, this.#picked, this.#camera.mode === 'follow');
    this.#fitButton.setAttribute('aria-pressed', String(this.#camera.mode === 'fit'));
    this.onProgress();
  }

  /** @param {() => void} change to the view, which the next animation frame then shows */
  #steer(change) {
    change();
    this.#dirty = true;
    this.#panelsDueMs = 0;
  }

  #fit() {
    this.#steer(() => { this.#camera.mode = 'fit'; });
  }

  #follow() {
    const camera = this.#camera;
    this.#steer(() => {
      camera.mode = camera.mode === 'follow' ? 'free' : 'follow';
      if (camera.mode === 'follow') camera.zoom(Math.max(1, followPxPerM / camera.pxPerM));
    });
  }

  /** @param {{x: number, y: number}} point */
  #pickAt(point) {
    const reachM = Math.max(1, tapReachPx / this.#camera.pxPerM);
    this.#pick(this.#field.nearest(point, reachM) ?? this.#field.objectAt(point, reachM));
  }

  /** @param {Pickable | undefined} picked */
  #pick(picked) {
    this.#steer(() => {
      this.#picked = picked;
      if (picked) this.#wantedAgent = undefined;
      if (!picked && this.#camera.mode === 'follow') this.#camera.mode = 'fit';
    });
  }

  #unpick() {
    this.#pick(undefined);
    this.#canvas.focus({ preventScroll: true });
  }

  /** @param {number} party */
  #pickLeader(party) {
    const men = [...this.#field.agents.values()].filter((agent) => agent.party === party && !agent.horse);
    this.#pick(men.find((agent) => agent.hero) ?? men[0]);
    this.#canvas.scrollIntoView({ block: 'nearest' });
  }

  /** @param {number} step */
  #cycle(step) {
    const all = [...[...this.#field.agents.values()].filter((agent) => !agent.rider), ...this.#field.objects.values()];
    const at = this.#picked ? all.indexOf(this.#picked) : -1;
    this.#pick(all.at(at < 0 ? Math.min(0, step) : (at + step) % all.length));
  }
}
