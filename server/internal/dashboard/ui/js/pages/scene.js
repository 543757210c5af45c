// One battle or place, as large as the window allows.

import { el, fill } from '../dom.js';
import { LiveView } from '../map/live.js';
import { emptyState } from '../widgets/card.js';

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
      if (!view && scene) {
        view = new LiveView(signal, scene);
        root.replaceChildren(view.root);
      }
      if (view) view.update(status);
      else fill(root, el('div', 'card', emptyState('battles', 'This scene is over, or never was', el('a', { href: '#/battles' }, 'See the battles and their results'))));
    },
  };
}
