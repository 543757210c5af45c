// Starts the dashboard: polls the status, and hands it to the header and the open page.

import { explain, get, hasStatus } from './api.js';
import { byId } from './dom.js';
import { makeHeader } from './header.js';
import { revokedLink, tokenForm } from './pages/token.js';
import { poll } from './poll.js';
import { Router } from './router.js';
import { isWatcher, takeTokenFromLink } from './token.js';

/** @import {Status} from './types.js' */

const statusPauseMs = 1000;
// With the pause, a server that has frozen is noticed within three seconds.
const overdueMs = 1500;

/** @type {Status | undefined} */
let status;
let locked = false;

takeTokenFromLink();
const outlet = byId('page');
const router = new Router(byId('nav'), outlet);
const refresh = poll(new AbortController().signal, statusPauseMs, fetchStatus);
const showHeader = makeHeader(refresh);

async function fetchStatus() {
  if (locked) return;
  const overdue = setTimeout(() => showHeader(status, 'The server does not answer.'), overdueMs);
  try {
    status = /** @type {Status} */ (await get('status'));
  } catch (error) {
    if (hasStatus(error, 401)) lock();
    else showHeader(status, explain(error));
    return;
  } finally {
    clearTimeout(overdue);
  }
  document.body.classList.remove('locked');
  showHeader(status);
  router.show(status);
}

function lock() {
  locked = true;
  status = undefined;
  router.close();
  showHeader(status);
  document.body.classList.add('locked');
  outlet.replaceChildren(isWatcher ? revokedLink() : tokenForm(unlock));
  outlet.querySelector('input')?.focus();
}

function unlock() {
  locked = false;
  refresh();
}

addEventListener('hashchange', () => {
  if (takeTokenFromLink()) unlock();
  if (!status) return;
  router.close();
  router.show(status);
  outlet.focus({ preventScroll: true });
});
