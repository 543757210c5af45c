// How a table is filtered, sorted and paged. It is kept in the address.

import { recall, remember } from '../address.js';

const collator = new Intl.Collator('en-GB', { numeric: true });

/** @param {string} text */
const folded = (text) => text.normalize('NFKD').replace(/\p{Mn}/gu, '').toLowerCase();

export class TableView {
  #prefix;

  /** @param {string} title the table's, which no other on its page has */
  constructor(title) {
    const prefix = this.#prefix = title.toLowerCase().replaceAll(' ', '-');
    const sort = recall(`${prefix}.sort`);
    this.filter = recall(`${prefix}.q`);
    /** A column's title, or empty. */
    this.sortedBy = sort.replace(/^-/, '');
    this.descending = sort.startsWith('-');
    /** From 0. */
    this.page = Math.max(1, parseInt(recall(`${prefix}.page`), 10) || 1) - 1;
  }

  /** @param {{filter?: string, sortedBy?: string, descending?: boolean, page?: number}} changes */
  change(changes) {
    Object.assign(this, changes);
    remember({
      [`${this.#prefix}.q`]: this.filter,
      [`${this.#prefix}.sort`]: (this.descending ? '-' : '') + this.sortedBy,
      [`${this.#prefix}.page`]: this.page ? String(this.page + 1) : '',
    });
  }

  /**
   * @template T
   * @param {T[]} items @param {((item: T) => (string | number)[]) | undefined} terms @param {((item: T) => number | string) | undefined} order
   */
  select(items, terms, order) {
    const sought = folded(this.filter.trim());
    const matches = items.filter((item) => !sought || !terms || folded(terms(item).join('\n')).includes(sought));
    if (!order) return matches;
    return matches.sort((first, second) => {
      const [a, b] = this.descending ? [order(second), order(first)] : [order(first), order(second)];
      return typeof a === 'number' && typeof b === 'number' ? a - b : collator.compare(String(a), String(b));
    });
  }
}
