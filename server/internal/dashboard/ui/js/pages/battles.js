// The battles being fought, and the results of those that were.

import { endBattle } from '../actions.js';
import { el, untrusted } from '../dom.js';
import { count, plural } from '../format.js';
import { isWatcher } from '../token.js';
import { button, linkButton } from '../widgets/button.js';
import { lobbyNote, nameList, namesIn, phaseBadge, sceneHref, sideMark, whereabouts } from '../widgets/labels.js';
import { resultsTable } from '../widgets/results.js';
import { Table } from '../widgets/table.js';

/** @import {Named, PageMaker, Scene} from '../types.js' */

/** @type {PageMaker} */
export function battlesPage(signal) {
  /** @type {(client: number) => Named} */
  let nameOf;

  /** @type {Table<Scene>} */
  const running = new Table({
    title: 'Running battles',
    empty: 'No battle is being fought.',
    key: (s) => s.key,
    terms: (s) => [whereabouts(s), s.lobby, s.phase, `Battle ${s.id}`, ...s.players.map((client) => nameOf(client).name)],
    columns: [
      { title: 'Battle', kind: 'wide', order: (s) => s.id, cell: (s) => [
        el('a', { href: sceneHref(s) }, untrusted(whereabouts(s))),
        el('small', {}, `Battle ${s.id}`, s.node && ' on ', s.node && untrusted(s.node), lobbyNote(s.lobby)),
      ] },
      { title: 'Phase', order: (s) => s.phase, cell: (s) => [phaseBadge(s.phase), s.waiting_for.length > 0 && el('small', {}, 'Waiting for', nameList(s.waiting_for.map(nameOf)))] },
      { title: 'Players', kind: 'wide', order: (s) => s.players.length, cell: (s) => [nameList(s.players.map(nameOf)), s.spectators.length > 0 && el('small', {}, plural(s.spectators.length, 'spectator'))] },
      { title: 'Men', order: (s) => s.attackers + s.defenders, cell: (s) => el('span', 'inline', sideMark('attackers'), count(s.attackers), sideMark('defenders'), count(s.defenders)) },
      { title: 'Actions', kind: 'actions', cell: (s) => [linkButton('Watch', sceneHref(s)), !isWatcher && button('End', () => endBattle(s), 'danger')] },
    ],
  });

  return {
    title: 'Battles',
    root: el('div', 'stack', running.root, resultsTable(signal)),
    update(status) {
      nameOf = namesIn(status);
      running.show(status.scenes.filter((scene) => !scene.place));
    },
  };
}
