// A turn's children as a tree. Those of a child are read only while it is open.

import { path } from '../../lib/api.js';
import { h, redraw } from '../../lib/dom.js';
import { count, number } from '../../lib/format.js';
import { StepList, usageOf, usageView } from '../../lib/steps.js';
import { button, empty, stateBadge } from '../../lib/widgets.js';
import { itemLink, remember } from '../links.js';
import { errorLine, itemState, minorName, panel } from '../parts.js';
import { Table } from '../table.js';
import { waitingCell } from '../waiting.js';

/** @import {Step, Turn} from '../../lib/types.js' */
/** @import {Context} from '../pages.js' */
/** @typedef {{turn: Turn, name?: string, depth: number, isOpen: boolean}} Branch */

const PAGE_SIZE = 25;

/** @param {Turn} turn */
const stateOf = ({ state, suspension }) => (suspension ? 'suspended' : state);

/**
 * @param {Context} context
 * @param {Turn} turn
 * @returns {Promise<Turn[]>}
 */
export async function readChildren({ api, workspace }, { id, children }) {
  if (!children) return [];
  const route = path`/v1/turns/${id}/children`;
  return (await api.list(route, 'turns', { workspace, payloads: false })).items;
}

export class ChildTree {
  #context;
  /** @type {Map<string, StepList>} by the id of each open child, whose steps name its own children */
  #open = new Map();
  /** The one state that the first level is narrowed to, or empty. */
  #only;
  #tally = h('div', { class: 'actions' });
  #table;

  /** @param {Context} context */
  constructor(context) {
    const { workspace, params } = context;
    this.#context = context;
    this.#only = params.get('children') ?? '';
    for (const id of params.get('open')?.split(',') ?? []) this.#add(id);
    /** @type {Table<Branch>} */
    const table = new Table({
      label: 'Children',
      pageSize: PAGE_SIZE,
      key: ({ turn }) => turn.id,
      empty: () => empty('No children', 'Those that have ended are kept for the retention window.'),
      columns: [
        { title: 'Child', kind: 'note', cell: (branch) => this.#title(branch) },
        { title: 'State', kind: 'bare', cell: ({ turn }) => itemState(turn) },
        {
          title: 'Wait or last error',
          kind: 'wide',
          cell: ({ turn: { waiting, error } }) =>
            error ? errorLine(error) : waitingCell(workspace, waiting),
        },
        { title: 'Queue', cell: ({ turn }) => minorName(turn.queue) },
        {
          title: 'Total usage',
          kind: 'note',
          cell: ({ turn }) => usageView(usageOf(turn.totalUsage)),
        },
      ],
    });
    this.#table = table;
    this.element = panel('Children', table.element, this.#tally);
    this.element.classList.add('tree');
  }

  /**
   * @param {Turn[]} children
   * @param {Step[]} steps their parent's
   */
  async show(children, steps) {
    const tally = [...Map.groupBy(children, stateOf)]
      .map(([state, { length }]) => ({ state, length }))
      .sort((a, b) => a.state.localeCompare(b.state));
    const only = tally.some(({ state }) => state === this.#only) ? this.#only : '';
    const shown = children.filter((child) => !only || stateOf(child) === only);
    const branches = await this.#branches(shown, steps, 0);
    this.element.hidden = children.length === 0;
    redraw(this.#tally, [tally, only], () =>
      tally.map(({ state, length }) => this.#sieve(state, length, state === only)),
    );
    this.#table.show(branches);
  }

  /** @param {string} id */
  #add(id) {
    const { api, workspace } = this.#context;
    this.#open.set(id, new StepList(api, id, { workspace }));
  }

  /**
   * @param {Turn[]} children
   * @param {Step[]} steps their parent's
   * @param {number} depth
   * @returns {Promise<Branch[]>} each followed by its open descendants
   */
  async #branches(children, steps, depth) {
    const names = new Map(steps.map(({ childId, name }) => [childId, name]));
    const below = children.map(async (turn) => {
      const list = this.#open.get(turn.id);
      const branch = { turn, name: names.get(turn.id), depth, isOpen: Boolean(list) };
      if (!list) return [branch];
      const [theirs, calls] = await Promise.all([
        readChildren(this.#context, turn),
        list.read(turn, String(turn.children)),
      ]);
      return [branch, ...(await this.#branches(theirs, calls, depth + 1))];
    });
    return (await Promise.all(below)).flat();
  }

  /**
   * @param {string} state
   * @param {number} length
   * @param {boolean} chosen
   */
  #sieve(state, length, chosen) {
    const onclick = () => {
      this.#only = chosen ? '' : state;
      remember({ children: this.#only });
      this.#table.rewind();
      this.#context.refresh();
    };
    const attributes = { type: 'button', class: 'small', 'aria-pressed': String(chosen), onclick };
    return h('button', attributes, stateBadge(state), ` ${number(length)}`);
  }

  /** @param {Branch} branch */
  #title({ turn: { id, children }, name, depth, isOpen }) {
    const toggle = () => {
      if (isOpen) this.#open.delete(id);
      else this.#add(id);
      remember({ open: [...this.#open.keys()].join() });
      this.#context.refresh();
    };
    const twisty = children ? button('', toggle, 'plain twisty') : h('span', { class: 'twisty' });
    if (children) {
      twisty.ariaLabel = `Children of ${id}`;
      twisty.ariaExpanded = String(isOpen);
    }
    const element = h(
      'span',
      { class: 'branch' },
      twisty,
      h(
        'span',
        {},
        name !== undefined && [h('span', { class: 'name' }, name), ' '],
        itemLink(this.#context.workspace, id),
        children ? [' ', h('small', {}, count(children, 'child', 'children'))] : null,
      ),
    );
    element.style.setProperty('--depth', String(depth));
    return element;
  }
}
