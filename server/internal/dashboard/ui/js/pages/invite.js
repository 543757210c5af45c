// Who can reach the server and by which way, and what to send them.

import { admissions, changeAdmission, renewKey, switchInternet } from '../admission.js';
import { el, fill, untrusted } from '../dom.js';
import { millis, words } from '../format.js';
import { revokeWatchLink, shareForWatching } from '../sharing.js';
import { watch } from '../watch.js';
import { button } from '../widgets/button.js';
import { card } from '../widgets/card.js';
import { copyField } from '../widgets/copy.js';
import { badge } from '../widgets/labels.js';
import { Table } from '../widgets/table.js';

/** @import {PageMaker, Status, Way} from '../types.js' */

/** @type {Record<string, string>} */
const routerStates = {
  off: 'Off. Your router has not been asked to open the port.',
  asking: 'Your router is being asked…',
  mapped: 'Your router has opened the port.',
  no_router: 'No router answers.',
  refused: 'Your router refuses to open the port.',
  second_nat: 'Your router has no public address, so its port leads nowhere.',
  not_needed: 'No router is asked, since the address that the server listens on needs none or is this machine alone.',
};

const reachTones = { yes: 'good', ipv6: 'warn', asking: 'warn', no: 'warn' };

/** @param {AbortSignal} signal */
function watchersCard(signal) {
  const tools = el('div', 'tools');
  const refresh = watch(signal, 'watch-link', 5000, ({ token }) => fill(tools,
    button(token ? 'Show the link' : 'Make a link', () => shareForWatching('#/').then(refresh)),
    token && button('Revoke', () => revokeWatchLink().then(refresh), 'danger')));
  return card('Watching only', [tools], el('p', 'note', 'A link for a friend who wants to see the battles, replays and results in a browser. It allows no action.'));
}

/** @type {PageMaker} */
export function invitePage(signal) {
  /** @type {Status['admission']} */
  let admission = 'key';
  const [join, localJoin] = [copyField('join string'), copyField('join string for this machine')];
  const [reach, whoJoins, router] = [el('div', 'prose'), el('div', 'prose'), el('p', 'note')];
  const renew = button('Renew the key', renewKey);
  const internet = el('button', { type: 'button', class: 'switch', role: 'switch', 'aria-label': 'Internet' });
  internet.addEventListener('click', () => switchInternet(internet.ariaChecked !== 'true', admission));
  const internetCard = card('Internet', [el('div', 'tools', internet)], router);
  const whoCard = card('Who can join', [el('div', 'tools', renew, button('Change', () => changeAdmission(admission)))], whoJoins);

  /** @type {Table<Way>} */
  const ways = new Table({
    title: 'Ways in',
    empty: 'There is none.',
    key: (way) => `${way.kind} ${way.address}`,
    columns: [
      { title: 'For', cell: (way) => el('strong', {}, words(way.for)) },
      { title: 'Address', cell: (way) => [untrusted(way.address), way.note && el('small', {}, way.note)] },
      { title: 'State', cell: (way) => (way.problem
        ? [badge('Not working', 'bad'), el('small', {}, words(way.problem))]
        : [badge('Listening', 'good'), way.round_trip_ms ? el('small', {}, `${millis(way.round_trip_ms)} away`) : null]) },
    ],
  });

  return {
    title: 'Invite',
    root: el('div', 'stack',
      card('Send your friends this', [], el('div', 'prose', join.root, el('p', 'muted', 'This join string has every way in, and their games choose the best.')), reach),
      el('div', 'halves', whoCard, el('div', 'stack', internetCard, watchersCard(signal))),
      ways.root,
      card('For a game on this machine', [], el('div', 'prose', localJoin.root))),
    update(status) {
      const { invitation } = status;
      ({ admission } = status);
      join.show(invitation.join);
      localJoin.show(invitation.local_join);
      fill(reach,
        el('p', 'inline', el('span', `lamp ${reachTones[invitation.outside]}`), el('strong', {}, invitation.summary)),
        ...invitation.advice.map((advice) => el('p', 'muted', advice)));
      fill(whoJoins, el('p', admission === 'open' ? 'warn' : '', el('strong', {}, admissions[admission][0])), el('p', 'muted', admissions[admission][1]));
      renew.hidden = admission !== 'key';
      internet.ariaChecked = String(invitation.internet);
      internetCard.hidden = status.role !== '';
      fill(router, routerStates[invitation.router] ?? words(invitation.router));
      ways.show(invitation.ways);
    },
  };
}
