// The server's settings, as its file has them, and its backups.

import { explain, get, hasStatus, send, slowTimeoutMs } from '../api.js';
import { el, fill, untrusted } from '../dom.js';
import { plural } from '../format.js';
import { poll } from '../poll.js';
import { button } from '../widgets/button.js';
import { card } from '../widgets/card.js';
import { ask } from '../widgets/dialog.js';
import { toast } from '../widgets/toast.js';
import { backupsTable } from './backups.js';
import { SettingRow } from './settingrow.js';

/** @import {PageMaker, Settings} from '../types.js' */

const restart = () => ask({
  title: ['Restart the server?'],
  body: [el('p', {}, 'It first checks the settings. Battles then stand still for a moment and go on, and nobody has to join again.')],
  verb: 'Restart',
  tone: 'primary',
  done: 'The server is restarting.',
  act: () => send('POST', 'restart', undefined, slowTimeoutMs),
});

/** @type {PageMaker} */
export function settingsPage(signal) {
  /** @type {Map<string, SettingRow>} */
  const rows = new Map();
  /** @type {Map<string, HTMLElement>} */
  const groups = new Map();
  /** @type {string[]} */
  let pending = [];
  let saves = 0;
  const intro = el('div', 'prose', 'Loading…');
  const restartButton = button('Restart', restart);
  const problem = el('p', { class: 'problem', role: 'alert' });
  const [barText, barTools] = [el('span'), el('div', 'tools')];
  const bar = el('div', { class: 'card save-bar', hidden: true }, el('div', {}, barText, problem), barTools);
  const cards = el('div', 'stack');
  const changed = () => [...rows.values()].filter((row) => row.isChanged);

  function showBar() {
    const edits = changed().length;
    bar.hidden = !edits && !pending.length;
    if (!edits) fill(problem);
    fill(barText, edits ? `${plural(edits, 'change')} not saved yet.` : `Saved, and waiting for a restart: ${pending.join(', ')}.`);
    fill(barTools, ...(edits ? [button('Discard', discard), el('button', 'button primary', 'Save')] : [button('Restart now', restart, 'primary')]));
  }

  function discard() {
    for (const row of rows.values()) row.discard();
    showBar();
  }

  /** @param {Settings} listing */
  function show({ file, problem: mistake, settings }) {
    fill(intro,
      file ? el('p', 'muted', 'Changes are saved to ', untrusted(file), ', which keeps its comments. Paths and ports are set only there.')
        : el('p', 'warn', 'The server was started with --config off, so nothing can be changed here.'),
      mistake && el('p', 'problem', `The file has a mistake, so the server could not restart: ${mistake}`));
    for (const setting of settings) {
      const group = groups.get(setting.group) ?? cards.appendChild(card(setting.group, []));
      const row = rows.get(setting.name) ?? new SettingRow(setting, showBar);
      if (!rows.has(setting.name)) group.append(row.root);
      groups.set(setting.group, group);
      rows.set(setting.name, row);
      row.show(setting, !file);
    }
    pending = settings.filter((setting) => setting.pending).map(({ name }) => name);
    showBar();
  }

  /** @param {Event} event */
  async function submit(event) {
    event.preventDefault();
    const edited = changed();
    if (!edited.length) return;
    try {
      const listing = await send('PATCH', 'settings', Object.fromEntries(edited.map((row) => [row.name, row.wanted])));
      saves++;
      for (const row of edited) row.discard();
      show(listing);
      toast(edited.some((row) => pending.includes(row.name)) ? 'Saved. It applies after a restart.' : 'Saved, and in force.');
    } catch (error) {
      const text = explain(error);
      fill(problem, text);
      const named = text.toLowerCase().split(/[^a-z-]+/).map((word) => word.replace(/^--/, ''));
      edited.find((row) => named.includes(row.name))?.blame();
    }
  }

  poll(signal, 3000, async () => {
    const savesBefore = saves;
    try {
      const listing = await get('settings');
      if (saves === savesBefore) show(listing);
    } catch (error) {
      if (!rows.size) fill(intro, el('p', 'muted', explain(error)));
      restartButton.hidden = hasStatus(error, 409);
    }
  });
  return {
    title: 'Settings',
    root: el('form', { class: 'stack settings', submit, novalidate: true }, card('Settings', [el('div', 'tools', restartButton)], intro), cards, backupsTable(signal), bar),
  };
}
