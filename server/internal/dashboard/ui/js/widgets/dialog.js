// Asks before something is done to the server, or tells something.

import { explain, hasStatus } from '../api.js';
import { el, fill } from '../dom.js';
import { button } from './button.js';
import { toast } from './toast.js';

/** @import {Child} from '../dom.js' */

/**
 * @typedef {object} Question
 * @property {Child[]} title
 * @property {Child[]} body
 * @property {string} verb
 * @property {'primary'} [tone] for an act that harms nothing
 * @property {string} done
 * @property {string} [gone] is said if the server no longer has the target
 * @property {(form: FormData) => Promise<unknown>} act
 */

/** @param {Child[]} title @param {Child[]} body */
function open(title, body) {
  const form = el('form', {}, el('h2', { id: 'question' }, ...title), ...body);
  const dialog = el('dialog', { 'aria-labelledby': 'question' }, form);
  document.body.append(dialog);
  dialog.showModal();
  /** @type {Promise<boolean>} */
  const closed = new Promise((resolve) => dialog.addEventListener('close', () => {
    dialog.remove();
    resolve(dialog.returnValue === 'done');
  }));
  return { form, dialog, closed };
}

/** @param {Child[]} title @param {Child[]} body */
export function tell(title, body) {
  const { form, closed } = open(title, [...body, el('footer', {}, el('button', 'button', 'Close'))]);
  form.method = 'dialog';
  return closed;
}

/**
 * Stays open, with the server's reason, if the act fails.
 * @param {Question} question
 * @returns {Promise<boolean>} whether it was done
 */
export function ask({ title, body, verb, tone, done, gone, act }) {
  const problem = el('p', { class: 'problem', role: 'alert' });
  const confirm = el('button', `button ${tone ?? 'danger solid'}`, verb);
  const { form, dialog, closed } = open(title, [...body, problem, el('footer', {}, button('Cancel', () => dialog.close()), confirm)]);

  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await act(new FormData(form));
      dialog.close('done');
      toast(done);
    } catch (error) {
      const isGone = Boolean(gone) && hasStatus(error, 404);
      const text = (isGone && gone) || explain(error);
      if (dialog.open) fill(problem, text);
      else toast(text, 'bad');
      confirm.hidden = confirm.disabled = isGone;
    }
  });
  return closed;
}
