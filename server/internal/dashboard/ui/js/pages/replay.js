// Plays one replay. The address holds the moment and the agent.

import { recall, remember } from '../address.js';
import { get } from '../api.js';
import { el, fill, untrusted } from '../dom.js';
import { date } from '../format.js';
import { Playback } from '../map/playback.js';
import { transport } from '../map/transport.js';
import { Viewer } from '../map/viewer.js';
import { poll } from '../poll.js';
import { shareButton } from '../sharing.js';
import { isWatcher } from '../token.js';
import { watch } from '../watch.js';
import { linkButton } from '../widgets/button.js';
import { emptyState } from '../widgets/card.js';
import { downloadButton } from '../widgets/download.js';
import { momentHref, whereabouts, withTags } from '../widgets/labels.js';
import { replayButtons } from '../widgets/replayactions.js';
import { eventList } from './replayevents.js';

/** @import {PageMaker, Replay, ReplayEvents, Replays, Result} from '../types.js' */

// Safari refuses a page that changes its address much more often.
const rememberEveryMs = 500;

/** @param {string} name @returns {number | undefined} */
function recallNumber(name) {
  const value = parseFloat(recall(name));
  return value >= 0 && value <= 1e9 ? value : undefined;
}

/** @param {AbortSignal} signal @param {string} key */
function theatre(signal, key) {
  let durationS = 0;
  let rememberedMs = 0;
  const viewer = new Viewer(signal);
  viewer.pickOnceShown(recallNumber('agent'));
  const playback = new Playback(signal, key, viewer, recallNumber('t'));
  const controls = transport(signal, playback);
  const list = eventList((atS, agent) => {
    viewer.pickOnceShown(agent);
    playback.pause();
    playback.seek(atS);
    viewer.root.scrollIntoView({ block: 'nearest' });
  }, (name, client) => viewer.named(name, client));
  viewer.footer.append(controls.root);
  viewer.onProgress = () => {
    controls.show(durationS);
    if (performance.now() - rememberedMs < rememberEveryMs) return;
    rememberedMs = performance.now();
    remember({ t: playback.atS.toFixed(2), agent: String(viewer.pickedAgent ?? '') });
  };

  let hasAllEvents = false;
  poll(signal, 2000, async () => {
    if (hasAllEvents) return;
    /** @type {ReplayEvents | undefined} The server goes on from where a request that failed has got to. */
    const events = await get(`replays/${key}/events`).catch(() => undefined);
    if (!events) return;
    hasAllEvents = events.complete;
    controls.mark(events);
    list.show(events);
  });

  let hasTags = false;
  /** @param {Replay} replay */
  function update(replay) {
    durationS = replay.duration_s;
    // A restart of the server cuts the recording short only for a moment.
    if (replay.state === 'recording' && playback.ended) playback.goOn();
    hasAllEvents &&= replay.state !== 'recording';
    if (replay.state === 'complete' && !hasTags) {
      hasTags = true;
      get(`results/${key}`).then((/** @type {Result} */ result) => viewer.tag(withTags(result.players ?? [])), () => {}); // then namesakes go by their numbers
    }
  }
  return { viewer, update, nodes: [viewer.root, list.root], moment: () => momentHref(key, playback.atS, viewer.pickedAgent) };
}

/** @type {PageMaker} */
export function replayPage(signal, key) {
  const root = el('div', 'large stack');
  /** @type {ReturnType<typeof theatre> | undefined} */
  let show;

  // A replay that is still being recorded grows.
  const refresh = watch(signal, `replays?key=${key}`, 2000, (/** @type {Replays} */ { replays: [replay], unreadable: [damaged] }) => {
    if (!replay) {
      const why = damaged ? `Its file cannot be read: ${damaged.problem}.` : 'The battle was not recorded, or its replay has been deleted.';
      if (show) show.viewer.notify(why);
      else fill(root, el('div', 'card', emptyState('replays', damaged ? 'This replay is damaged' : 'There is no such replay', why, el('a', { href: '#/replays' }, 'See all replays'))));
      return;
    }
    if (!show) {
      show = theatre(signal, key);
      root.replaceChildren(...show.nodes);
    }
    show.update(replay);
    fill(show.viewer.title, untrusted(whereabouts(replay)), el('small', {}, replay.state === 'recording' ? 'Still being recorded' : `Replay of ${date(replay.started)}`));
    fill(show.viewer.tools,
      replay.state === 'complete' && linkButton('Result', `#/results/${key}`),
      ...(isWatcher ? [] : [shareButton(show.moment), downloadButton(key), ...replayButtons(replay, refresh)]));
  });
  return {
    title: 'Replay',
    root,
    update(status) {
      const scene = status.scenes.find((running) => running.key === key);
      if (scene) show?.viewer.tag(status.players.filter(({ battle }) => battle === scene.id));
    },
  };
}
