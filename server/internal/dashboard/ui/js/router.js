// Shows the page that the fragment names: #/section or #/section/parameter.

import { openAddress } from './address.js';
import { el, fill } from './dom.js';
import { battlesPage } from './pages/battles.js';
import { campaignPage } from './pages/campaign.js';
import { featuredPage } from './pages/featured.js';
import { invitePage } from './pages/invite.js';
import { overviewPage } from './pages/overview.js';
import { playerPage } from './pages/player.js';
import { playersPage } from './pages/players.js';
import { refusalsPage } from './pages/refusals.js';
import { replayPage } from './pages/replay.js';
import { replaysPage } from './pages/replays.js';
import { resultPage } from './pages/result.js';
import { scenePage } from './pages/scene.js';
import { settingsPage } from './pages/settings.js';
import { keepScroll } from './scroll.js';
import { isWatcher } from './token.js';
import { emptyState } from './widgets/card.js';
import { icon } from './widgets/icon.js';

/** @import {Page, PageMaker, Status} from './types.js' */
/** @import {IconName} from './widgets/icon.js' */

/** @type {[section: string, label: string, icon: IconName][]} */
const allTabs = [
  ['', 'Overview', 'overview'],
  ['invite', 'Invite', 'invite'],
  ['players', 'Players', 'players'],
  ['campaign', 'Campaign', 'campaign'],
  ['battles', 'Battles', 'battles'],
  ['replays', 'Replays', 'replays'],
  ['refusals', 'Refusals', 'refusals'],
  ['settings', 'Settings', 'settings'],
];
const tabs = allTabs.filter(([section]) => !isWatcher || ['', 'battles', 'replays'].includes(section));

/** @type {[pattern: RegExp, tab: string, make: PageMaker][]} A page is there only if its tab is. */
const routes = [
  [/^$/, '', isWatcher ? featuredPage : overviewPage],
  [/^invite$/, 'invite', invitePage],
  [/^players$/, 'players', playersPage],
  [/^players\/([0-9a-f]{24})$/, 'players', playerPage],
  [/^campaign$/, 'campaign', campaignPage],
  [/^places\/(\w+)$/, isWatcher ? '' : 'campaign', scenePage],
  [/^battles$/, 'battles', battlesPage],
  [/^battles\/(\w+)$/, 'battles', scenePage],
  [/^results\/([\w-]+)$/, 'battles', resultPage],
  [/^replays$/, 'replays', replaysPage],
  [/^replays\/([\w-]+)$/, 'replays', replayPage],
  [/^refusals$/, 'refusals', refusalsPage],
  [/^settings$/, 'settings', settingsPage],
];

/** @type {PageMaker} */
const missingPage = () => ({
  title: 'No such page',
  root: el('div', 'card', emptyState('overview', 'There is no such page', el('a', { href: '#/' }, 'Go to the overview'))),
});

export class Router {
  /** @type {Page | undefined} */
  #page;
  #life = new AbortController();
  #outlet;
  #links = tabs.map(([section, label, name]) => el('a', { href: `#/${section}` }, icon(name), el('span', {}, label)));

  /** @param {HTMLElement} nav @param {HTMLElement} outlet */
  constructor(nav, outlet) {
    this.#outlet = outlet;
    fill(nav, ...this.#links);
  }

  /**
   * Opens the fragment's page if none is open, and brings it up to date.
   * @param {Status} status
   */
  show(status) {
    this.#page ??= this.#open();
    document.title = `${this.#page.title} · battlesync`;
    this.#page.update?.(status);
  }

  close() {
    this.#life.abort();
    this.#page = undefined;
  }

  #open() {
    const path = openAddress();
    const [pattern, tab, make] = routes.find((route) => route[0].test(path) && tabs.some(([section]) => section === route[1])) ?? [/^/, null, missingPage];
    this.#links.forEach((link, i) => link.setAttribute('aria-current', tabs[i][0] === tab ? 'page' : 'false'));
    this.#life = new AbortController();
    const page = make(this.#life.signal, pattern.exec(path)?.[1] ?? '');
    this.#outlet.replaceChildren(el('h1', 'unseen', page.title), page.root);
    keepScroll(this.#life.signal);
    return page;
  }
}
