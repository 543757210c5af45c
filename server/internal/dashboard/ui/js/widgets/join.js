// The join strings, ready to be copied.

import { el, fill } from '../dom.js';
import { iconButton } from './button.js';
import { toast } from './toast.js';

/** @import {Status} from '../types.js' */

const admissions = { key: 'Strangers need all of it', password: 'Password needed', open: 'Open to anybody' };

/** @param {HTMLInputElement} field */
async function copy(field) {
  try {
    await navigator.clipboard.writeText(field.value);
  } catch {
    // Over plain http there is no navigator.clipboard.
    field.focus();
    field.setSelectionRange(0, field.value.length);
    if (!document.execCommand('copy')) {
      toast('The browser refused to copy. The join string is selected, so copy it by hand.', 'bad');
      return;
    }
  }
  toast('The join string is copied.');
}

export function joinBox() {
  const field = el('input', { id: 'join', class: 'code', readonly: true, click: () => field.select() });
  const addresses = el('select', { 'aria-label': 'Address to join by', change: () => { field.value = addresses.value; } });
  const note = el('span', 'figure-note');
  const root = el('div', 'card figure join',
    el('div', 'join-head', el('label', { class: 'figure-label', for: 'join' }, 'Join string'), note, addresses),
    el('div', 'join-row', field, iconButton('copy', 'Copy the join string', () => copy(field))));

  /** @param {Status} status */
  function update(status) {
    fill(addresses, ...status.join.map((join) => el('option', { value: join }, join.split('#')[0])));
    addresses.hidden = status.join.length < 2;
    if (field.value !== addresses.value) field.value = addresses.value;
    fill(note, admissions[status.admission]);
  }
  return { root, update };
}
