// One battle or place, as large as the window allows.

import { el, fill, untrusted } from '../dom.js';
import { LiveView } from '../map/live.js';
import { emptyState } from '../widgets/card.js';
import { nodeLink, sceneHref } from '../widgets/labels.js';

/** @import {PageMaker} from '../types.js' */

/** @type {PageMaker} */
export function scenePage(signal, id) {
  const root = el('div', 'large');
  /** @type {LiveView | undefined} */
  let view;
  return {
    title: 'Live map',
    root,
    update(status) {
      const scene = status.scenes.find((candidate) => String(candidate.id) === id);
      if (scene && status.role === 'lobby') {
        const node = status.nodes.find((candidate) => candidate.id === scene.node);
        fill(root, el('div', 'card', emptyState('battles', 'Its map is on its battle node', untrusted(node?.join.split('#')[0] ?? scene.node), nodeLink('Open it there', node, sceneHref(scene)))));
        return;
      }
      if (!view && scene) {
        view = new LiveView(signal, scene);
        root.replaceChildren(view.root);
      }
      if (view) view.update(status);
      else fill(root, el('div', 'card', emptyState('battles', 'This scene is over, or never was', el('a', { href: '#/battles' }, 'See the battles and their results'))));
    },
  };
}
