// A lobby node's battle nodes, and the battles on each.

import { el, untrusted } from '../dom.js';
import { count, plural } from '../format.js';
import { badge, sceneName } from '../widgets/labels.js';
import { Table } from '../widgets/table.js';

/** @import {BattleNode, Scene, Status} from '../types.js' */

const scenesNamed = 6;

export class Nodes {
  /** @type {Scene[]} */
  #scenes = [];
  #warning = el('p', { class: 'card empty', role: 'status' }, 'NATS cannot be reached. Running battles go on, but none can start, and this list is out of date.');

  /** @type {Table<BattleNode>} */
  #table = new Table({
    title: 'Battle nodes',
    empty: 'There is no battle node, so no battle can start. Start one with serve --role battle.',
    key: (n) => n.id,
    terms: (n) => [n.id, n.join, ...this.#on(n).map(sceneName)],
    columns: [
      { title: 'Node', order: (n) => n.id, cell: (n) => [untrusted(n.join.split('#')[0]), el('small', {}, untrusted(n.id))] },
      { title: 'State', order: (n) => Number(n.draining), cell: (n) => stateOf(n) },
      { title: 'Battles and places', kind: 'wide', order: (n) => n.scenes, cell: (n) => this.#sceneList(n) },
      { title: 'Players', kind: 'number', order: (n) => n.players, cell: (n) => count(n.players) },
      { title: 'Agents', kind: 'number', order: (n) => n.agents, cell: (n) => count(n.agents) },
      { title: 'Busy', kind: 'number', order: (n) => n.busy, cell: (n) => [`${Math.round(n.busy * 100)}%`, el('small', {}, `of ${plural(n.cores, 'core')}`)] },
      { title: 'Actions', kind: 'actions', cell: (n) => dashboardLink(n) },
    ],
  });

  root = el('div', 'stack', this.#warning, this.#table.root);

  /** @param {Status} status */
  update(status) {
    this.#scenes = status.scenes;
    this.#warning.hidden = status.nats;
    this.#table.show(status.nodes);
  }

  /** @param {BattleNode} node */
  #on(node) {
    return this.#scenes.filter((scene) => scene.node === node.id);
  }

  /** @param {BattleNode} node */
  #sceneList(node) {
    const named = this.#on(node).slice(0, scenesNamed).map((scene) => untrusted(`${sceneName(scene)} (${scene.id})`));
    return [el('span', 'names', ...named), el('small', {}, node.max_scenes ? `${count(node.scenes)} of ${count(node.max_scenes)}` : `${count(node.scenes)} in all`)];
  }
}

/** The node's word for its address is not trusted to be a web address. @param {BattleNode} node */
const dashboardLink = (node) => /^https?:\/\//.test(node.dashboard) && el('a', { class: 'button', href: node.dashboard, rel: 'noreferrer' }, 'Dashboard');

/** @param {BattleNode} node */
function stateOf(node) {
  if (node.draining) return badge('Draining', 'warn');
  return node.full ? badge('Full', 'warn') : badge('Open', 'good');
}
