// One setting, with its field. What the user has typed outlasts news from the server.

import { el, fill } from '../dom.js';
import { words } from '../format.js';
import { button } from '../widgets/button.js';
import { badge } from '../widgets/labels.js';

/** @import {Setting} from '../types.js' */

/** @type {Record<string, string>} */
const units = { mb: ' (MB)', kbps: ' (kbit/s)', m: ' (m)', 'per-s': ' a second' };

/** Turns max-memory-mb into "Max memory (MB)". @param {string} name */
const titleOf = (name) => words(name.replace(/-(mb|kbps|m|per-s)$/, (_, unit) => units[unit]).replaceAll('-', ' '));

/** @param {Setting} setting */
function fieldFor({ kind, choices }) {
  if (kind === 'choice') return el('select', {}, ...choices.map((value) => el('option', { value }, words(value))));
  if (kind === 'switch') return el('input', { type: 'checkbox', class: 'switch', role: 'switch' });
  if (kind === 'secret') return el('input', { type: 'password', autocomplete: 'new-password' });
  return el('input', { autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false', inputmode: kind === 'integer' ? 'numeric' : 'text' });
}

export class SettingRow {
  #setting;
  #isLocked = false;
  #field;
  #notes = el('div', 'setting-notes');
  #reset;
  /** @type {string | null | undefined} What is to be saved: a value, null for the default, or undefined for no change. */
  wanted;

  /** @param {Setting} setting @param {() => void} edited */
  constructor(setting, edited) {
    this.#setting = setting;
    this.name = setting.name;
    const field = this.#field = Object.assign(fieldFor(setting), { id: `setting-${setting.name}` });
    field.addEventListener('input', () => {
      const value = field instanceof HTMLInputElement && setting.kind === 'switch' ? String(field.checked) : field.value;
      this.wanted = value === this.#setting.value ? undefined : value;
      field.ariaInvalid = null;
      this.#showState();
      edited();
    });
    this.#reset = button(setting.kind === 'secret' ? 'Remove' : 'Default', () => {
      this.wanted = null;
      this.#showValue(this.#setting.default);
      edited();
    });
    this.root = el('div', 'setting',
      el('div', {}, el('label', { for: field.id }, titleOf(setting.name)), el('small', {}, setting.help), this.#notes),
      el('div', 'setting-field', this.#reset, field));
  }

  get isChanged() {
    return this.wanted !== undefined;
  }

  /** @param {Setting} setting @param {boolean} isLocked whether no setting can be saved */
  show(setting, isLocked) {
    this.#setting = setting;
    this.#isLocked = isLocked;
    if (this.isChanged) this.#showState();
    else this.#showValue(setting.value);
  }

  discard() {
    this.wanted = undefined;
    this.#field.ariaInvalid = null;
    this.#showValue(this.#setting.value);
  }

  /** Points the user at a value that the server has refused. */
  blame() {
    this.#field.ariaInvalid = 'true';
    this.#field.focus();
  }

  /** @param {string} value */
  #showValue(value) {
    const field = this.#field;
    if (field instanceof HTMLInputElement && this.#setting.kind === 'switch') field.checked = value === 'true';
    else if (field.value !== value) field.value = value;
    this.#showState();
  }

  #showState() {
    const { kind, set, value, source, fixed_by: fixedBy, pending, needs_restart: needsRestart } = this.#setting;
    const isFixed = this.#field.disabled = this.#isLocked || fixedBy !== '';
    if (kind === 'secret') this.#field.setAttribute('placeholder', set && this.wanted !== null ? 'Set, and hidden' : 'None');
    this.#reset.hidden = isFixed || this.wanted === null || (kind === 'secret' ? !set : value === this.#setting.default);
    this.root.classList.toggle('changed', this.isChanged);
    fill(this.#notes,
      fixedBy && badge(`Fixed by the ${source} ${fixedBy}`),
      this.isChanged && badge(needsRestart ? 'Applies after a restart' : 'Applies at once'),
      !this.isChanged && pending && badge('Waits for a restart', 'warn'));
  }
}
