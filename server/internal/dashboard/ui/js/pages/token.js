// Asks for the token.

import { explain, get, hasStatus } from '../api.js';
import { el, fill } from '../dom.js';
import { keepToken, token } from '../token.js';
import { emptyState } from '../widgets/card.js';
import { icon } from '../widgets/icon.js';

const wrongToken = "That is not this server's token.";

export const revokedLink = () => el('div', 'card', emptyState('lock', 'This link no longer works', 'It is wrong, or has been revoked. Ask the host for a new one.'));

/** @param {() => void} accepted */
export function tokenForm(accepted) {
  const field = el('input', { type: 'password', name: 'token', class: 'code', required: true, autocomplete: 'off' });
  const problem = el('p', { class: 'problem', role: 'alert' }, token() && 'The token that this browser had was refused.');

  /** @param {Event} event */
  async function submit(event) {
    event.preventDefault();
    fill(problem);
    if (!keepToken(field.value.trim())) {
      fill(problem, wrongToken);
      return;
    }
    try {
      await get('status');
      accepted();
    } catch (error) {
      fill(problem, hasStatus(error, 401) ? wrongToken : explain(error));
      field.select();
    }
  }

  return el('form', { class: 'card token-form', submit },
    icon('lock'),
    el('h1', {}, 'This dashboard needs a token'),
    el('p', {}, 'It is in the file ', el('code', {}, 'dashboard.token'), " in the server's data directory. This browser will remember it."),
    el('label', 'field', 'Token', field),
    problem,
    el('button', 'button primary', 'Open the dashboard'));
}
