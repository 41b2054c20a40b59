import { h, redraw, redrawList } from '../lib/dom.js';
import { number } from '../lib/format.js';
import { button } from '../lib/widgets.js';
import { currentPlace, remember } from './links.js';

/** @import {Content} from '../lib/dom.js' */

/**
 * @template T
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: T) => Content} cell
 * @property {(row: T) => number | string} [order] makes the column sortable
 * @property {'number' | 'wide' | 'note' | 'tools' | 'bare'} [kind] a wide one takes the spare
 *     width, and a note may wrap; on a phone, only numbers and cells of no kind carry their title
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

/** @param {string} title */
const slug = (title) => title.toLowerCase().replaceAll(' ', '-');

/**
 * A sortable table that draws one page of rows, however many it holds. Its page and sort are kept
 * in the URL, as `LABEL.page=2` or `last`, and `LABEL.sort=TITLE` or, reversed, `-TITLE`.
 * @template T
 */
export class Table {
  #layout;
  /** @type {T[]} */
  #rows = [];
  /** From 0. It may lie past the end, as it does until the rows are in. Infinity follows the last rows. */
  #page;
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
    const { params } = currentPlace();
    const sort = params.get(this.#param('sort')) ?? '';
    const column = layout.columns.find(({ title }) => slug(title) === sort.replace(/^-/, ''));
    this.#sort = column && { column, reversed: sort.startsWith('-') };
    const page = params.get(this.#param('page')) ?? '';
    this.#page = page === 'last' ? Infinity : Math.max(0, (parseInt(page) || 1) - 1);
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
    this.#turnTo(0);
  }

  /** Has it show the last rows as they come, unless the URL names a page. */
  startAtEnd() {
    if (this.#page === 0) this.#page = Infinity;
  }

  /** @param {'page' | 'sort'} name */
  #param(name) {
    return `${slug(this.#layout.label)}.${name}`;
  }

  /** @param {number} page */
  #turnTo(page) {
    const name = page === Infinity ? 'last' : page + 1;
    if (page !== this.#page) remember({ [this.#param('page')]: page > 0 ? name : '' });
    this.#page = page;
  }

  #draw() {
    const { columns, key, empty, pageSize } = this.#layout;
    const total = this.#rows.length;
    const lastPage = Math.max(0, Math.ceil(total / pageSize) - 1);
    const first =
      this.#page === Infinity
        ? Math.max(0, total - pageSize)
        : Math.min(this.#page, lastPage) * pageSize;
    const page = this.#sorted().slice(first, first + pageSize);
    const focused = [...this.#body.rows].findIndex((row) => row.contains(document.activeElement));

    this.#table.hidden = total === 0;
    redraw(this.#head, this.#sort ?? null, () => columns.map((column) => this.#heading(column)));
    redrawList(this.#body, page, { key, render: (row) => this.#row(row) });
    const vacancy = total === 0 ? h('div', {}, empty()) : null;
    redraw(this.#vacancy, vacancy?.textContent ?? null, () => vacancy);
    redraw(this.#pager, [first, total], () => total > pageSize && this.#turner(first, page.length));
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
      remember({ [this.#param('sort')]: (this.#sort.reversed ? '-' : '') + slug(title) });
      this.rewind();
      this.#draw();
    };
    const direction = (kind === 'number') === reversed ? 'ascending' : 'descending';
    return h(
      'th',
      { class: kind, 'aria-sort': active && direction },
      button(title, sortBy, 'plain repeats'),
    );
  }

  /** @param {T} row */
  #row(row) {
    const cells = this.#layout.columns.map(({ title, kind, cell }) =>
      h('td', { class: kind, 'data-title': title }, cell(row)),
    );
    return h('tr', {}, cells);
  }

  /**
   * @param {number} first
   * @param {number} shown
   */
  #turner(first, shown) {
    const { pageSize } = this.#layout;
    const total = this.#rows.length;
    /**
     * @param {string} label
     * @param {number} page
     */
    const turn = (label, page) => {
      const possible = page * pageSize <= first ? page >= 0 && first > 0 : first + shown < total;
      const go = () => {
        this.#turnTo(page);
        this.#draw();
        this.#table.scrollIntoView({ block: 'nearest' });
      };
      const control = button(label, () => possible && go(), 'small repeats');
      // Unlike `disabled`, this lets the button keep the focus on the last page.
      control.ariaDisabled = String(!possible);
      return control;
    };
    return [
      h('span', {}, `${number(first + 1)}–${number(first + shown)} of ${number(total)}`),
      turn('First', 0),
      turn('Previous', Math.ceil(first / pageSize) - 1),
      turn('Next', Math.floor(first / pageSize) + 1),
      turn('Last', Infinity),
    ];
  }
}
