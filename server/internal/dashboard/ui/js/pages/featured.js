// The battle on the first page: the biggest, kept until it is over.

import { el } from '../dom.js';
import { plural } from '../format.js';
import { LiveView } from '../map/live.js';
import { isWatcher } from '../token.js';
import { button, linkButton } from '../widgets/button.js';
import { emptyState } from '../widgets/card.js';
import { sceneHref } from '../widgets/labels.js';

/** @import {PageMaker, Scene, Status} from '../types.js' */

const showOutcomeMs = 8000;

/** @param {Status} status */
const battlesIn = (status) => status.scenes.filter((scene) => !scene.place);

const noBattle = () => el('div', 'card no-battle', emptyState('battles', 'No battle is being fought',
  `${isWatcher ? '' : 'Give your players the join string. '}When players meet in battle, it appears here, live.`,
  !isWatcher && el('span', {}, 'To see one without the game, start the server with ', el('code', {}, '--demo')),
  el('a', { href: '#/battles' }, 'See the results of past battles')));

export class Featured {
  root = el('div', {}, noBattle());
  /** @type {LiveView | undefined} */
  #view;
  #life = new AbortController();
  #seenMs = 0;
  #chosen = false;
  /** @type {Status | undefined} */
  #status;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    signal.addEventListener('abort', () => this.#life.abort());
  }

  /** @param {Status} status */
  update(status) {
    this.#status = status;
    const battles = battlesIn(status);
    const biggest = [...battles].sort((a, b) => b.agents - a.agents).at(0);
    const current = this.#view?.sceneIn(status);
    if (current) this.#seenMs = performance.now();
    const outdone = current && !this.#chosen && !current.agents && biggest?.agents;
    const gone = this.#view ? performance.now() - this.#seenMs > showOutcomeMs : biggest;
    if (outdone || gone) this.#feature(biggest, false);

    const view = this.#view;
    const others = battles.filter((scene) => scene.key !== view?.scene.key).length;
    view?.update(status,
      others > 0 && el('span', 'muted', plural(others, 'other battle')),
      others > 0 && button('Next', () => this.#next()),
      view.sceneIn(status) && linkButton('Enlarge', sceneHref(view.scene)));
  }

  #next() {
    if (!this.#status) return;
    const battles = battlesIn(this.#status).sort((a, b) => a.id - b.id);
    this.#feature(battles.find(({ id }) => id > (this.#view?.scene.id ?? 0)) ?? battles[0], true);
    this.update(this.#status);
    this.root.querySelector('button')?.focus();
  }

  /** @param {Scene | undefined} scene @param {boolean} chosen by the user */
  #feature(scene, chosen) {
    this.#life.abort();
    this.#life = new AbortController();
    this.#view = scene && new LiveView(this.#life.signal, scene);
    this.#chosen = chosen;
    this.#seenMs = performance.now();
    this.root.replaceChildren(this.#view?.root ?? noBattle());
  }
}

/** A watcher's first page. @type {PageMaker} */
export function featuredPage(signal) {
  const featured = new Featured(signal);
  return { title: 'Overview', root: el('div', 'large', featured.root), update: (status) => featured.update(status) };
}
