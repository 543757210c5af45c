// The controls of a replay: play and pause, the position, the speed.

import { el, fill } from '../dom.js';
import { clock } from '../format.js';
import { iconButton } from '../widgets/button.js';
import { icon } from '../widgets/icon.js';
import { timeline } from './timeline.js';

/** @import {ReplayEvents} from '../types.js' */
/** @import {Playback} from './playback.js' */

const speeds = [0.25, 0.5, 1, 2, 4, 8, 16];
/** @type {Record<string, number>} */
const keyStepsS = { ArrowLeft: -5, ArrowRight: 5 };

/**
 * Space is the player's wherever it types or chooses nothing.
 * @param {KeyboardEvent} event
 */
const isPauseKey = ({ key, target, ctrlKey, altKey, metaKey }) => key === ' ' && !ctrlKey && !altKey && !metaKey
  && !(target instanceof Element && target.closest('dialog, select, input:not([type=range])'));

/** @param {AbortSignal} signal @param {Playback} playback */
export function transport(signal, playback) {
  const marks = timeline();
  /** @type {ReplayEvents | undefined} */
  let events;
  let markedS = 0;
  let durationS = 0;
  let dragging = false;
  const toggle = iconButton('pause', 'Pause', () => {
    if (playback.playing) playback.pause();
    else playback.play();
    show(durationS);
  });
  const position = el('input', { type: 'range', min: 0, max: 0, step: 0.1, 'aria-label': 'Position' });
  const elapsed = el('time');
  const speed = el('select', { 'aria-label': 'Speed', change: () => playback.setSpeed(Number(speed.value)) },
    ...speeds.map((value) => el('option', { value, selected: value === playback.speed }, `${value}×`)));

  document.addEventListener('keydown', (event) => {
    if (!isPauseKey(event)) return;
    event.preventDefault();
    if (!event.repeat) toggle.click();
  }, { signal });
  // Firefox would click the button that has the focus.
  document.addEventListener('keyup', (event) => isPauseKey(event) && event.preventDefault(), { signal });
  position.addEventListener('input', () => playback.seek(position.valueAsNumber));
  position.addEventListener('pointerdown', () => { dragging = true; });
  for (const name of ['pointerup', 'pointercancel', 'change']) position.addEventListener(name, () => { dragging = false; });
  position.addEventListener('keydown', (event) => {
    if (!keyStepsS[event.key] || event.altKey) return;
    event.preventDefault();
    playback.seek(Math.min(durationS, Math.max(0, playback.atS + keyStepsS[event.key])));
  });

  /** @param {number} knownDurationS */
  function show(knownDurationS) {
    if (playback.ended) playback.pause();
    durationS = Math.max(knownDurationS, playback.atS);
    const label = playback.playing ? 'Pause' : playback.ended ? 'Play again' : 'Play';
    toggle.title = label;
    toggle.setAttribute('aria-label', label);
    fill(toggle, icon(playback.playing ? 'pause' : 'play'));
    position.max = (Math.ceil(durationS * 10) / 10).toFixed(1);
    if (!dragging) position.valueAsNumber = playback.atS;
    position.setAttribute('aria-valuetext', clock(playback.atS));
    position.setAttribute('aria-busy', String(playback.seeking));
    fill(elapsed, `${clock(playback.atS)} / ${clock(durationS)}`);
    if (events && markedS !== durationS) marks.show(events, markedS = durationS);
  }

  /** @param {ReplayEvents} known */
  function mark(known) {
    events = known;
    markedS = 0;
  }
  return { root: el('div', 'transport', toggle, el('div', 'track', marks.root, position), elapsed, speed), show, mark };
}
