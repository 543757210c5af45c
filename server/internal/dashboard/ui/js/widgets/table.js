// A list that can be filtered and sorted, and that is updated in place.

import { arrange, el, fill } from '../dom.js';
import { count } from '../format.js';
import { button } from './button.js';
import { card } from './card.js';

/** @import {Child} from '../dom.js' */

/**
 * A cell's nodes are kept while they look the same, so its listeners may rely only on what the row's key fixes.
 * @template T
 * @typedef {object} Column
 * @property {string} title
 * @property {(item: T) => Child | Child[]} cell
 * @property {(item: T) => number | string} [order]
 * @property {'number' | 'actions' | 'wide'} [kind]
 */

/**
 * @template T
 * @typedef {object} Layout
 * @property {string} title
 * @property {Column<T>[]} columns
 * @property {(item: T) => string | number} key
 * @property {(item: T) => (string | number)[]} [terms] what the filter looks in
 * @property {string} empty
 * @property {() => Promise<void>} [fetchMore] offered once all items show, if the list is partial
 */

const pageRows = 50;
const collator = new Intl.Collator('en-GB', { numeric: true });

/** @template T */
export class Table {
  #layout;
  /** @type {T[]} */
  #items = [];
  #partial = false;
  /** @type {Map<string | number, HTMLTableRowElement>} */
  #rows = new Map();
  #limit = pageRows;
  /** @type {Column<T> | undefined} */
  #sortedBy;
  #direction = 1;
  #pointedAt = false;
  #pressed = false;

  #total = el('span', 'total');
  #filter = el('input', { type: 'search', placeholder: 'Filter', input: () => this.#render() });
  #head = el('tr');
  #body = el('tbody');
  #table = el('table', { hidden: true }, el('thead', {}, this.#head), this.#body);
  #note = el('p', 'note', 'Loading…');
  #more = el('div', { class: 'more', hidden: true }, button('Show more', () => this.#showMore()));

  /** @param {Layout<T>} layout */
  constructor(layout) {
    this.#layout = layout;
    this.#filter.setAttribute('aria-label', `Filter ${layout.title.toLowerCase()}`);
    this.#filter.hidden = true;
    this.#head.append(...layout.columns.map((column) => this.#heading(column)));
    this.root = card(layout.title, [this.#total, this.#filter], this.#table, this.#note, this.#more);

    this.#body.addEventListener('pointerenter', () => { this.#pointedAt = true; });
    this.#body.addEventListener('pointerdown', () => { this.#pressed = true; });
    this.#body.addEventListener('pointerup', () => { this.#pressed = false; });
    this.#body.addEventListener('contextmenu', () => { this.#pressed = false; });
    this.#body.addEventListener('pointerleave', () => { this.#pointedAt = this.#pressed = false; });
  }

  /** @param {T[]} items @param {boolean} partial whether the server has more */
  show(items, partial = false) {
    this.#items = items;
    this.#partial = partial;
    // A row that moved between press and release would lose the click.
    if (!this.#pressed) this.#render(this.#pointedAt && Boolean(this.#sortedBy));
  }

  /** @param {Column<T>} column */
  #heading(column) {
    const heading = el('th', { scope: 'col', class: column.kind ?? '' });
    const click = () => {
      this.#direction = this.#sortedBy === column ? -this.#direction : column.kind === 'number' ? -1 : 1;
      this.#sortedBy = column;
      for (const other of this.#head.children) other.removeAttribute('aria-sort');
      heading.setAttribute('aria-sort', this.#direction > 0 ? 'ascending' : 'descending');
      this.#render();
    };
    heading.append(column.order
      ? el('button', { type: 'button', click }, column.title)
      : el('span', column.kind === 'actions' ? 'unseen' : '', column.title));
    return heading;
  }

  async #showMore() {
    if (this.#partial && this.#matches().length <= this.#limit) await this.#layout.fetchMore?.();
    this.#limit += pageRows;
    this.#render();
  }

  #matches() {
    const { terms } = this.#layout;
    const sought = this.#filter.value.trim().toLowerCase();
    const matches = this.#items.filter((item) => !sought || terms?.(item).join('\n').toLowerCase().includes(sought));
    const order = this.#sortedBy?.order;
    if (!order) return matches;
    return matches.sort((first, second) => {
      const [a, b] = [order(first), order(second)];
      return this.#direction * (typeof a === 'number' && typeof b === 'number' ? a - b : collator.compare(String(a), String(b)));
    });
  }

  /** @param {boolean} holdOrder so that rows sorted by a live figure do not slip from under the pointer */
  #render(holdOrder = false) {
    const { key, columns, terms, empty } = this.#layout;
    const matches = this.#matches();
    if (holdOrder) {
      const places = new Map([...this.#rows.keys()].map((rowKey, i) => [rowKey, i]));
      matches.sort((a, b) => (places.get(key(a)) ?? places.size) - (places.get(key(b)) ?? places.size));
    }
    this.#rows = new Map(matches.slice(0, this.#limit).map((item) => {
      const row = this.#rows.get(key(item)) ?? el('tr', {}, ...columns.map(({ kind = '', title }) => el('td', { class: kind, 'data-label': title })));
      columns.forEach((column, i) => fill(row.cells[i], ...[column.cell(item)].flat()));
      return [key(item), row];
    }));
    arrange(this.#body, [...this.#rows.values()]);

    const total = count(this.#items.length) + (this.#partial ? '+' : '');
    fill(this.#total, matches.length < this.#items.length ? `${count(matches.length)} of ${total}` : total);
    fill(this.#note, this.#items.length ? 'Nothing matches the filter.' : empty);
    this.#filter.hidden = !terms || (!this.#items.length && !this.#filter.value && document.activeElement !== this.#filter);
    this.#table.hidden = !matches.length;
    this.#note.hidden = matches.length > 0;
    this.#more.hidden = matches.length <= this.#limit && !this.#partial;
  }
}
