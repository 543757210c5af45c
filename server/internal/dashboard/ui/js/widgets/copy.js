// A text that is there to be copied.

import { el } from '../dom.js';
import { iconButton } from './button.js';
import { toast } from './toast.js';

/** @param {HTMLInputElement} field @param {string} what */
async function copy(field, what) {
  try {
    await navigator.clipboard.writeText(field.value);
  } catch {
    // Over plain http there is no navigator.clipboard.
    field.focus();
    field.setSelectionRange(0, field.value.length);
    if (!document.execCommand('copy')) {
      toast(`The browser refused to copy. The ${what} is selected, so copy it by hand.`, 'bad');
      return;
    }
  }
  toast(`The ${what} is copied.`);
}

/** @param {string} what it is, as in "join string" */
export function copyField(what) {
  const field = el('input', { class: 'code', readonly: true, 'aria-label': `The ${what}`, click: () => field.select() });
  return {
    root: el('div', 'copy-row', field, iconButton('copy', `Copy the ${what}`, () => copy(field, what))),
    field,
    /** @param {string} text */
    show(text) {
      if (field.value !== text) field.value = text;
    },
  };
}
