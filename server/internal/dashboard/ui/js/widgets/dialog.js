// Asks before something is done to the server.

import { explain } from '../api.js';
import { el, fill } from '../dom.js';
import { button } from './button.js';
import { toast } from './toast.js';

/** @import {Child} from '../dom.js' */

/**
 * Stays open, with the server's reason, if the act fails.
 * @param {{title: Child[], body: Child[], verb: string, done: string, act: (form: FormData) => Promise<void>}} question
 * @returns {Promise<boolean>} whether it was done
 */
export function ask({ title, body, verb, done, act }) {
  const problem = el('p', { class: 'problem', role: 'alert' });
  const confirm = el('button', 'button danger solid', verb);
  const form = el('form', {},
    el('h2', { id: 'question' }, ...title), ...body, problem,
    el('footer', {}, button('Cancel', () => dialog.close()), confirm));
  /** @type {HTMLDialogElement} */
  const dialog = el('dialog', { 'aria-labelledby': 'question' }, form);

  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await act(new FormData(form));
      dialog.close('done');
      toast(done);
    } catch (error) {
      if (dialog.open) fill(problem, explain(error));
      else toast(explain(error), 'bad');
      confirm.disabled = false;
    }
  });
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener('close', () => {
    dialog.remove();
    resolve(dialog.returnValue === 'done');
  }));
}
