// Plays one replay.

import { el, fill, untrusted } from '../dom.js';
import { date } from '../format.js';
import { Playback } from '../map/playback.js';
import { transport } from '../map/transport.js';
import { Viewer } from '../map/viewer.js';
import { watch } from '../watch.js';
import { linkButton } from '../widgets/button.js';
import { emptyState } from '../widgets/card.js';
import { downloadButton } from '../widgets/download.js';
import { whereabouts } from '../widgets/labels.js';

/** @import {PageMaker, Replay} from '../types.js' */

/** @type {PageMaker} */
export function replayPage(signal, key) {
  const root = el('div', 'large');
  /** @type {Viewer | undefined} */
  let viewer;
  let durationS = 0;

  function start() {
    const started = new Viewer(signal);
    const controls = transport(new Playback(signal, key, started));
    started.footer.append(controls.root);
    started.onProgress = () => controls.show(durationS);
    root.replaceChildren(started.root);
    return started;
  }

  // A replay that is still being recorded grows.
  watch(signal, `replays?key=${key}`, 3000, (/** @type {{replays: Replay[]}} */ { replays }) => {
    const replay = replays.at(0);
    if (!replay) {
      if (!viewer) fill(root, el('div', 'card', emptyState('replays', 'There is no such replay', el('a', { href: '#/replays' }, 'See all replays'))));
      return;
    }
    durationS = replay.duration_s;
    viewer ??= start();
    fill(viewer.title, untrusted(whereabouts(replay)), el('small', {}, `Replay of ${date(replay.started)}`));
    fill(viewer.tools, replay.state === 'complete' && linkButton('Result', `#/results/${key}`), downloadButton(key));
  });
  return { title: 'Replay', root };
}
