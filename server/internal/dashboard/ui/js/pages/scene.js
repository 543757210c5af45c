// One battle or place, as large as the window allows.

import { rename } from '../address.js';
import { el, fill } from '../dom.js';
import { LiveView } from '../map/live.js';
import { emptyState } from '../widgets/card.js';
import { sceneHref } from '../widgets/labels.js';

/** @import {PageMaker} from '../types.js' */

/** @param {string} name a key, or a number */
function over(name) {
  const isBattleKey = location.hash.startsWith('#/battles/') && !/^\d+$/.test(name);
  return el('div', 'card', emptyState('battles', isBattleKey ? 'This battle is over' : 'This scene is over, or never was',
    isBattleKey && el('a', { href: `#/results/${name}` }, 'See its result'),
    el('a', { href: '#/battles' }, 'See the battles and their results')));
}

/** @type {PageMaker} */
export function scenePage(signal, name) {
  const root = el('div', 'large');
  /** @type {LiveView | undefined} */
  let view;
  let isFirstLook = true;
  return {
    title: 'Live map',
    root,
    update(status) {
      // A restarted server gives a number out again, so one counts only at first, and the address then gets the key.
      const scene = status.scenes.find(({ id, key }) => key === name || (isFirstLook && String(id) === name));
      isFirstLook = false;
      if (!view && scene) {
        rename(sceneHref(scene).slice(2));
        view = new LiveView(signal, scene);
        root.replaceChildren(view.root);
      }
      if (view) view.update(status);
      else fill(root, over(name));
    },
  };
}
