import { h, redraw, redrawList } from '../lib/dom.js';
import { number } from '../lib/format.js';
import { button } from '../lib/widgets.js';

/** @import {Content} from '../lib/dom.js' */

/**
 * @template T
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: T) => Content} cell
 * @property {(row: T) => number | string} [order] makes the column sortable
 * @property {'number' | 'wide' | 'tools' | 'bare'} [kind] a wide one takes the spare width and cuts
 *     its text; on a phone, all but wide, tools and bare cells carry their title
 */

/**
 * @template T
 * @typedef {object} Layout
 * @property {string} label
 * @property {Column<T>[]} columns
 * @property {(row: T) => string} key
 * @property {() => Content} empty
 * @property {number} [pageSize]
 */

const PAGE_SIZE = 50;
const { compare } = new Intl.Collator('en', { numeric: true });

/**
 * Text sorts upwards and numbers downwards, since the largest is what an operator looks for.
 * @param {number | string} a
 * @param {number | string} b
 */
const inOrder = (a, b) => (typeof a === 'string' ? compare(a, String(b)) : Number(b) - a);

/**
 * A sortable table that draws one page of rows, however many it holds.
 * @template T
 */
export class Table {
  #layout;
  /** @type {T[]} */
  #rows = [];
  #first = 0;
  /** @type {{column: Column<T>, reversed: boolean} | undefined} */
  #sort;
  #head = h('tr');
  #body = h('tbody');
  #table;
  #vacancy = h('div');
  #pager = h('div', { class: 'pager' });

  /** @param {Layout<T>} layout */
  constructor(layout) {
    this.#layout = { pageSize: PAGE_SIZE, ...layout };
    this.#table = h(
      'table',
      { 'aria-label': layout.label },
      h('thead', {}, this.#head),
      this.#body,
    );
    this.element = h('div', { class: 'table' }, this.#table, this.#vacancy, this.#pager);
  }

  /** @param {T[]} rows */
  show(rows) {
    this.#rows = rows;
    this.#draw();
  }

  /** Has the next `show` start from the first page, as after a change of filter. */
  rewind() {
    this.#first = 0;
  }

  #draw() {
    const { columns, key, empty, pageSize } = this.#layout;
    const total = this.#rows.length;
    const lastPage = Math.max(0, Math.ceil(total / pageSize) - 1);
    this.#first = Math.min(this.#first, lastPage * pageSize);
    const page = this.#sorted().slice(this.#first, this.#first + pageSize);
    const focused = [...this.#body.rows].findIndex((row) => row.contains(document.activeElement));

    this.#table.hidden = total === 0;
    redraw(this.#head, this.#sort ?? null, () => columns.map((column) => this.#heading(column)));
    redrawList(this.#body, page, { key, render: (row) => this.#row(row) });
    const vacancy = total === 0 ? h('div', {}, empty()) : null;
    redraw(this.#vacancy, vacancy?.textContent ?? null, () => vacancy);
    redraw(this.#pager, [this.#first, total], () => total > pageSize && this.#turner(page.length));
    if (focused >= 0 && !this.#body.contains(document.activeElement)) this.#focusRow(focused);
  }

  /**
   * The focused row has gone, so the one now in its place inherits the focus.
   * @param {number} index
   */
  #focusRow(index) {
    const row = this.#body.rows[Math.min(index, this.#body.rows.length - 1)];
    const heir = row?.querySelector('a, button') ?? this.element.closest('main');
    if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
  }

  #sorted() {
    const order = this.#sort?.column.order;
    if (!order) return this.#rows;
    const sign = this.#sort?.reversed ? -1 : 1;
    return this.#rows.toSorted((a, b) => sign * inOrder(order(a), order(b)));
  }

  /** @param {Column<T>} column */
  #heading(column) {
    const { title, kind, order } = column;
    if (!order) return h('th', { class: kind }, h('span', {}, title));
    const active = this.#sort?.column === column;
    const reversed = Boolean(this.#sort?.reversed);
    const sortBy = () => {
      this.#sort = { column, reversed: active && !reversed };
      this.rewind();
      this.#draw();
    };
    const direction = (kind === 'number') === reversed ? 'ascending' : 'descending';
    return h(
      'th',
      { class: kind, 'aria-sort': active && direction },
      button(title, sortBy, 'plain'),
    );
  }

  /** @param {T} row */
  #row(row) {
    const cells = this.#layout.columns.map(({ title, kind, cell }) =>
      h('td', { class: kind, 'data-title': title }, cell(row)),
    );
    return h('tr', {}, cells);
  }

  /** @param {number} shown */
  #turner(shown) {
    const { pageSize } = this.#layout;
    const total = this.#rows.length;
    /**
     * @param {string} label
     * @param {number} first
     */
    const turn = (label, first) => {
      const possible = first >= 0 && first < total;
      const go = () => {
        this.#first = first;
        this.#draw();
        this.#table.scrollIntoView({ block: 'nearest' });
      };
      const control = button(label, () => possible && go(), 'small');
      // Unlike `disabled`, this lets the button keep the focus on the last page.
      control.ariaDisabled = String(!possible);
      return control;
    };
    return [
      h(
        'span',
        {},
        `${number(this.#first + 1)}–${number(this.#first + shown)} of ${number(total)}`,
      ),
      turn('Previous', this.#first - pageSize),
      turn('Next', this.#first + pageSize),
    ];
  }
}
