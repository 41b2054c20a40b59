import { h, redraw, setText } from '../../lib/dom.js';
import { count } from '../../lib/format.js';
import { follow } from '../../lib/stream.js';
import { coalesce } from '../../lib/timing.js';
import { button, connectionBadge, empty, notice, stateBadge } from '../../lib/widgets.js';
import { eventDetails, eventItem, eventPlace, eventTime } from '../events.js';
import { remember } from '../links.js';
import { search, toolbar } from '../parts.js';
import { Table } from '../table.js';

/** @import {AuditEvent} from '../../lib/types.js' */
/** @import {Context, Page} from '../pages.js' */
/** @import {Column} from '../table.js' */

const KEPT_EVENTS = 2000;
const DRAW_MS = 250;

/** @type {Column<AuditEvent>[]} */
const COLUMNS = [
  { title: 'Time', kind: 'bare', cell: ({ at }) => eventTime(at) },
  { title: 'Event', kind: 'bare', cell: ({ type }) => stateBadge(type) },
  { title: 'Id', kind: 'bare', cell: eventItem },
  {
    title: 'Details',
    kind: 'wide',
    cell: (event) => [...eventPlace(event), ' ', eventDetails(event)],
  },
];

/**
 * @param {AuditEvent} event
 * @param {string} filter words, each of which must appear
 */
function matches({ type, id, from, to, conversationId, queue, actor }, filter) {
  const text = [type, id, from, to, conversationId, queue, actor].join(' ').toLowerCase();
  return filter
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

/** The newest events, and the table that shows them unless it is paused. */
class Tail {
  /** @type {AuditEvent[]} oldest first */
  #events = [];
  /** @type {AuditEvent[] | undefined} what was there at the pause */
  #held;
  #missed = 0;
  #filter;
  #drawSoon = coalesce(DRAW_MS, () => this.draw());
  #table = new Table({
    label: 'Events',
    key: ({ seq }) => String(seq),
    columns: COLUMNS,
    empty: () =>
      this.#events.length > 0
        ? empty('Nothing matches', 'Try a wider filter.')
        : empty('Waiting for events', 'Every change in this workspace appears here as it happens.'),
  });
  #pause = button('Pause', () => this.#togglePause());
  #summary = h('span', { class: 'summary' });

  /** @param {string} filter */
  constructor(filter) {
    this.#filter = filter;
    const box = search('Filter events', filter, (typed) => {
      this.#filter = typed;
      remember({ filter: typed });
      this.#table.rewind();
      this.draw();
    });
    const tools = toolbar(box, this.#pause, this.#summary);
    this.element = h('div', { class: 'panel' }, tools, this.#table.element);
  }

  /** @param {AuditEvent} event */
  add(event) {
    this.#events.push(event);
    if (this.#events.length > KEPT_EVENTS) this.#events.shift();
    this.#missed++;
    this.#drawSoon();
  }

  #togglePause() {
    this.#held = this.#held ? undefined : [...this.#events];
    this.#missed = 0;
    this.#pause.textContent = this.#held ? 'Resume' : 'Pause';
    this.draw();
  }

  draw() {
    const shown = (this.#held ?? this.#events).filter((event) => matches(event, this.#filter));
    setText(this.#summary, this.#held ? `Paused, ${count(this.#missed, 'new event')}` : '');
    this.#table.show(shown.reverse());
  }
}

/**
 * @param {Context} context
 * @returns {Page}
 */
export function tailPage({ api, workspace, params, signal }) {
  const tail = new Tail(params.get('filter') ?? '');
  const connection = h('span', { role: 'status', 'aria-label': 'Connection' });
  const delay = h('div', { role: 'status' });
  const gap = h('div', { role: 'status' });
  follow(api, {
    query: { workspace },
    signal,
    onEvent: (event) => tail.add(event),
    onConnection: (state) => redraw(connection, state, () => connectionBadge(state)),
    onDelayed: (delayed) =>
      redraw(delay, delayed, () => delayed && notice('warn', 'Live updates are delayed.')),
    onGap: () => redraw(gap, true, () => notice('warn', 'Some events were purged unseen.')),
  });
  return { actions: connection, body: [delay, gap, tail.element], load: async () => tail.draw() };
}
