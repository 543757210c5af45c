// Keeping and deleting a replay.

import { explain, send } from '../api.js';
import { el, untrusted } from '../dom.js';
import { date } from '../format.js';
import { button, iconButton } from './button.js';
import { ask } from './dialog.js';
import { whereabouts } from './labels.js';
import { toast } from './toast.js';

/** @import {Replay} from '../types.js' */

/** @param {Replay} replay */
const pathOf = (replay) => `replays/${encodeURIComponent(replay.key)}`;

/** @param {Replay} replay */
async function keep(replay) {
  try {
    await send('PATCH', pathOf(replay), { kept: true });
    toast('The replay is kept until you delete it.');
  } catch (error) {
    toast(explain(error), 'bad');
  }
}

/** @param {Replay} replay */
const release = (replay) => ask({
  title: ['Stop keeping ', untrusted(whereabouts(replay)), '?'],
  body: [el('p', {}, "Its file gets the server's own name again, and is deleted in its turn when the replays need room.")],
  verb: 'Stop keeping',
  done: 'The replay is no longer kept.',
  act: () => send('PATCH', pathOf(replay), { kept: false }),
});

/** @param {Replay} replay */
const remove = (replay) => ask({
  title: ['Delete the replay of ', untrusted(whereabouts(replay)), '?'],
  body: [el('p', {}, `It is from ${date(replay.started)}. This cannot be undone. The battle's result stays.`)],
  verb: 'Delete',
  done: 'The replay was deleted.',
  gone: 'No longer here.',
  act: () => send('DELETE', pathOf(replay)),
});

/**
 * There are none for a replay that is still being recorded.
 * @param {Replay} replay @param {() => void} changed
 */
export function replayButtons(replay, changed) {
  if (replay.state === 'recording') return [];
  const toggle = button(replay.kept ? 'Kept' : 'Keep', () => (replay.kept ? release(replay) : keep(replay)).then(changed));
  toggle.ariaPressed = String(replay.kept);
  return [toggle, iconButton('bin', 'Delete the replay', () => remove(replay).then(changed))];
}
