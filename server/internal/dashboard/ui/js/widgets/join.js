// The join string that has every way in, and who can use it.

import { el, fill } from '../dom.js';
import { copyField } from './copy.js';

/** @import {Status} from '../types.js' */

const needs = { key: 'Strangers need all of it', password: 'Password needed', open: 'Open to anybody' };
const reaches = { yes: 'Works from the internet', ipv6: 'From the internet, IPv6 only', asking: 'Opening the way…', no: 'Not from the internet' };

export function joinBox() {
  const join = copyField('join string');
  join.field.id = 'join';
  const [need, reach] = [el('span', 'figure-note'), el('a', { class: 'figure-note', href: '#/invite' })];
  const root = el('div', 'card figure join', el('div', 'join-head', el('label', { class: 'figure-label', for: 'join' }, 'Join string'), need), join.root, reach);

  /** @param {Status} status */
  function update({ invitation, admission }) {
    join.show(invitation.join);
    fill(need, needs[admission]);
    fill(reach, `${reaches[invitation.outside]} · Who can join?`);
  }
  return { root, update };
}
