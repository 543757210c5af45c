// A list that can be filtered and sorted, and that is updated in place.

import { arrange, el, fill } from '../dom.js';
import { count } from '../format.js';
import { button } from './button.js';
import { card } from './card.js';
import { Pointer } from './pointer.js';
import { TableView } from './tableview.js';

/** @import {Child} from '../dom.js' */

/**
 * A cell's nodes are kept while they look the same, so its listeners may rely only on what the row's key fixes.
 * @template T
 * @typedef {object} Column
 * @property {string} title
 * @property {(item: T) => Child | Child[]} cell
 * @property {(item: T) => number | string} [order]
 * @property {string} [sort] the server's name for its order, where the server sorts
 * @property {'number' | 'actions' | 'wide'} [kind]
 */

/**
 * @template T
 * @typedef {object} Layout
 * @property {string} title
 * @property {(Column<T> | false)[]} columns
 * @property {(item: T) => string | number} key
 * @property {(item: T) => (string | number)[]} [terms] what the filter looks in
 * @property {string} empty
 * @property {Child[]} [tools] stand beside the filter
 * @property {() => void} [search] has the server filter, sort and page by the table's view
 */

export const pageRows = 50;

/** @template T */
export class Table {
  #layout;
  #columns;
  /** @type {T[]} */
  #items = [];
  /** How many the server has that match, where it searches. */
  #found = 0;
  /** @type {Map<string | number, HTMLTableRowElement>} */
  #rows = new Map();
  /** Whether the next rows are ones that the user has asked for, and so may move. */
  #isAsked = false;

  #total = el('span', 'total');
  #filter = el('input', { type: 'search', hidden: true, input: () => this.#change({ filter: this.#filter.value, page: 0 }) });
  #head = el('tr');
  #body = el('tbody');
  #pointer = new Pointer(this.#body, () => this.#render());
  #table = el('table', { hidden: true }, el('thead', {}, this.#head), this.#body);
  #note = el('p', 'note', 'Loading…');
  #more = el('div', { class: 'more', hidden: true });

  /** @param {Layout<T>} layout */
  constructor(layout) {
    this.#layout = layout;
    this.#columns = layout.columns.filter((column) => column !== false);
    this.view = new TableView(layout.title);
    this.#filter.value = this.view.filter;
    this.#filter.placeholder = layout.search ? 'Search' : 'Filter';
    this.#filter.setAttribute('aria-label', `${this.#filter.placeholder} ${layout.title.toLowerCase()}`);
    this.#head.append(...this.#columns.map((column) => this.#heading(column)));
    this.root = card(layout.title, [this.#total, this.#filter, ...layout.tools ?? []], this.#table, this.#note, this.#more);
  }

  /** @param {T[]} items @param {number} found how many match in all, where the server searches */
  show(items, found = items.length) {
    this.#items = items;
    this.#found = found;
    const lastPage = Math.max(0, Math.ceil(found / pageRows) - 1);
    if (this.#layout.search && this.view.page > lastPage) this.#change({ page: lastPage });
    else if (this.#isAsked || !this.#pointer.freezes) this.#render();
  }

  /** Goes back to the first page, after a change to what the owner searches for. */
  restart() {
    this.#change({ page: 0 });
  }

  /** @param {Parameters<TableView['change']>[0]} changes */
  #change(changes) {
    this.view.change(changes);
    this.#isAsked = true;
    if (this.#layout.search) this.#layout.search();
    else this.#render();
  }

  /** @param {Column<T>} column */
  #heading({ title, kind, order, sort }) {
    const click = () => this.#change({ sortedBy: title, descending: this.view.sortedBy === title ? !this.view.descending : kind === 'number', page: 0 });
    return el('th', { scope: 'col', class: kind ?? '' }, order || sort ? el('button', { type: 'button', click }, title) : el('span', kind === 'actions' ? 'unseen' : '', title));
  }

  /** The column that it is sorted by, if any. */
  get sortedBy() {
    return this.#columns.find(({ title }) => title === this.view.sortedBy);
  }

  #render() {
    const { search, terms, empty } = this.#layout;
    const { view } = this;
    const matches = search ? this.#items : view.select(this.#items, terms, this.sortedBy?.order);
    const shown = search ? matches : matches.slice(0, (view.page + 1) * pageRows);
    this.#showRows(shown, this.#pointer.holds && !this.#isAsked);
    this.#isAsked = false;

    this.#columns.forEach((column, i) => {
      this.#head.children[i].ariaSort = column === this.sortedBy ? (view.descending ? 'descending' : 'ascending') : null;
    });
    fill(this.#total, matches.length < this.#items.length ? `${count(matches.length)} of ${count(this.#found)}` : count(this.#found));
    fill(this.#note, view.filter && (search || this.#items.length) ? 'Nothing matches the filter.' : empty);
    this.#filter.hidden = !(terms || search) || (!this.#items.length && !view.filter && document.activeElement !== this.#filter);
    this.#table.hidden = !this.#rows.size;
    this.#note.hidden = matches.length > 0;
    this.#more.hidden = search ? this.#found <= pageRows : shown.length === matches.length;
    fill(this.#more, ...(search ? this.#pager() : [button('Show more', () => this.#change({ page: view.page + 1 }))]));
  }

  /** @param {T[]} items @param {boolean} holds keeps every row in its place, also one whose item has gone, and adds new ones below */
  #showRows(items, holds) {
    const { key } = this.#layout;
    const before = this.#rows;
    const present = new Set(items.map(key));
    this.#rows = new Map(holds ? before : []);
    for (const item of items) {
      const row = before.get(key(item)) ?? el('tr', {}, ...this.#columns.map(({ kind = '', title }) => el('td', { class: kind, 'data-label': title })));
      this.#columns.forEach((column, i) => fill(row.cells[i], ...[column.cell(item)].flat()));
      if (this.#rows.size < items.length + pageRows) this.#rows.set(key(item), row);
    }
    for (const [rowKey, row] of this.#rows) row.classList.toggle('gone', !present.has(rowKey));
    arrange(this.#body, [...this.#rows.values()]);
  }

  #pager() {
    const first = this.view.page * pageRows;
    /** @param {string} label @param {number} step @param {boolean} disabled */
    const turn = (label, step, disabled) => Object.assign(button(label, () => this.#change({ page: this.view.page + step })), { disabled });
    return [
      turn('Previous', -1, !first),
      el('span', 'muted', `${count(first + 1)}–${count(first + this.#items.length)} of ${count(this.#found)}`),
      turn('Next', 1, first + pageRows >= this.#found),
    ];
  }
}
