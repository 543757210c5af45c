// The first page: headline figures, the join string, a live battle, and how the server is doing.

import { el, fill } from '../dom.js';
import { count, millis, plural, rate } from '../format.js';
import { isFault, meaning, numbers } from '../reasons.js';
import { watch } from '../watch.js';
import { card } from '../widgets/card.js';
import { Chart } from '../widgets/chart.js';
import { joinBox } from '../widgets/join.js';
import { lagCard } from '../widgets/lag.js';
import { offender } from '../widgets/refusals.js';
import { Featured } from './featured.js';
import { Nodes } from './nodes.js';

/** @import {PageMaker, Refusals, Sample, Status} from '../types.js' */

const latestRefusals = 4;
const historyMs = 600_000;

/** @param {Status} status */
function uploadLimit(status) {
  if (status.found_upload_kbps) return `the line carries ${rate(status.found_upload_kbps)}`;
  if (status.upload_kbps) return `of ${rate(status.upload_kbps)}`;
  return status.budget_kbps ? `up to ${rate(status.budget_kbps)} each` : 'with no limit';
}

/** @param {string} label */
function figure(label) {
  const [value, note] = [el('strong', 'figure-value', '–'), el('span', 'figure-note')];
  return {
    root: el('div', 'card figure', el('span', 'figure-label', label), value, note),
    /** @param {string} text a number, perhaps with a unit @param {string} remark */
    show(text, remark) {
      const [number, unit] = text.split(' ');
      fill(value, number, unit && el('small', {}, ` ${unit}`));
      fill(note, remark);
    },
  };
}

/** @param {AbortSignal} signal */
function refusalsCard(signal) {
  const list = el('ul', 'latest');
  const total = el('span', 'total');
  watch(signal, 'refusals', 2000, (/** @type {Refusals} */ { counts, recent }) => {
    const latest = recent.filter(({ reason }) => isFault(reason)).slice(0, latestRefusals);
    fill(total, count(Object.values(counts).reduce((sum, n) => sum + n, 0)));
    fill(list, !latest.length && el('li', 'muted', 'Nobody has broken a rule lately.'), ...latest.map((refusal) =>
      el('li', {}, offender(refusal), el('code', { title: [meaning(refusal.reason), numbers(refusal)].filter(Boolean).join(': ') }, refusal.reason))));
  });
  return card('Refusals', [total, el('a', { class: 'aside', href: '#/refusals' }, 'See all')], list);
}

/** @type {PageMaker} */
export function overviewPage(signal) {
  const [players, battles, upload, tick] = ['Players', 'Battles', 'Upload', 'Tick time'].map(figure);
  const [join, lag] = [joinBox(), lagCard()];
  const [featured, nodes] = [new Featured(signal), new Nodes()];
  nodes.root.hidden = true;
  const bandwidth = new Chart('Bandwidth', [{ label: 'Out', value: (s) => s.out_kbps }, { label: 'In', value: (s) => s.in_kbps }], rate);
  const tickTime = new Chart('Tick time', [{ label: 'Mean', value: (s) => s.tick_mean_ms }, { label: 'Max', value: (s) => s.tick_max_ms }], millis);
  /** @type {Status | undefined} */
  let known;

  /** @type {Sample[]} */
  let samples = [];
  watch(signal, () => `history?since=${samples.at(-1)?.at ?? ''}`, 2000, (/** @type {{samples: Sample[]}} */ news) => {
    const oldestMs = Date.parse(news.samples.at(-1)?.at ?? '') - historyMs;
    samples = [...samples.filter(({ at }) => !(Date.parse(at) <= oldestMs)), ...news.samples];
    bandwidth.show(samples);
    tickTime.show(samples);
    const last = samples.at(-1);
    if (!last || !known) return;
    upload.show(rate(last.out_kbps), uploadLimit(known));
    tick.show(millis(last.tick_mean_ms), `of ${millis(1000 / known.tick_rate_hz)} a tick`);
  });

  return {
    title: 'Overview',
    root: el('div', 'stack overview',
      el('div', 'figures', players.root, battles.root, upload.root, tick.root, join.root),
      lag.root, featured.root, nodes.root,
      el('div', 'thirds', bandwidth.root, tickTime.root, refusalsCard(signal))),
    update(status) {
      known = status;
      const fought = status.scenes.filter((scene) => !scene.place);
      players.show(count(status.players.filter((player) => player.connected).length), status.lobbies.length > 1 ? `in ${count(status.lobbies.length)} lobbies` : `of ${count(status.max_players)} at most`);
      battles.show(count(fought.length), plural(fought.reduce((sum, scene) => sum + scene.agents, 0), 'agent'));
      join.update(status);
      lag.show(status, status.lag);
      [nodes.root.hidden, join.root.hidden] = [status.role !== 'lobby', status.role === 'battle'];
      featured.update(status);
      nodes.update(status);
    },
  };
}
