// The boxes that pages are made of.

import { el } from '../dom.js';
import { icon } from './icon.js';

/** @import {Child} from '../dom.js' */
/** @import {IconName} from './icon.js' */

/** @param {string} title @param {Child[]} beside what stands next to the title @param {Child[]} body */
export const card = (title, beside, ...body) =>
  el('section', { class: 'card', 'aria-label': title }, el('header', 'card-head', el('h2', {}, title), ...beside), ...body);

/** @param {IconName} name @param {string} title @param {Child[]} advice */
export const emptyState = (name, title, ...advice) =>
  el('div', 'empty', icon(name), el('h2', {}, title), ...advice.map((line) => line && el('p', {}, line)));

/** @param {[label: string, value: Child][]} pairs Those without a value are left out. */
export const facts = (pairs) => pairs.flatMap(([label, value]) => (value ? [el('div', {}, el('dt', {}, label), el('dd', {}, value))] : []));
