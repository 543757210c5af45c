// A passing notice.

import { byId, el } from '../dom.js';

const showMs = 5000;

/** @param {string} text @param {'good' | 'bad'} tone */
export function toast(text, tone = 'good') {
  const notice = el('p', 'toast', el('span', `lamp ${tone}`), text);
  byId('toasts').append(notice);
  setTimeout(() => notice.remove(), showMs);
}
