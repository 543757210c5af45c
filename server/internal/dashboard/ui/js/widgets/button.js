// Buttons, and links that look like them.

import { el } from '../dom.js';
import { icon } from './icon.js';

/** @import {IconName} from './icon.js' */

/** @param {string} label @param {() => unknown} click @param {'' | 'danger' | 'primary'} tone */
export const button = (label, click, tone = '') => el('button', { type: 'button', class: `button ${tone}`, click }, label);

/** @param {IconName} name @param {string} label @param {() => unknown} click */
export const iconButton = (name, label, click) =>
  el('button', { type: 'button', class: 'button square', title: label, 'aria-label': label, click }, icon(name));

/** @param {string} label @param {string} href */
export const linkButton = (label, href) => el('a', { class: 'button', href }, label);
