import { h, redraw, setText } from '../../lib/dom.js';
import { count, number } from '../../lib/format.js';
import { isConversationId } from '../../lib/names.js';
import { coalesce } from '../../lib/timing.js';
import { button, empty, time } from '../../lib/widgets.js';
import {
  DEAD_LETTERS,
  bulkButtons,
  deadLetterButtons,
  inspect,
  laneLink,
} from '../dead-letter-actions.js';
import { MOST_ENTRIES } from '../directory.js';
import { groupByError, groupOf } from '../error-groups.js';
import { remember } from '../links.js';
import {
  choice,
  errorLine,
  minorName,
  panel,
  search,
  toolbar,
  workspaceOptions,
} from '../parts.js';
import { Table } from '../table.js';

/** @import {Api, Query} from '../../lib/api.js' */
/** @import {DeadLetter} from '../../lib/types.js' */
/** @import {ErrorGroup} from '../error-groups.js' */
/** @import {Context, Page} from '../pages.js' */
/** @import {Column} from '../table.js' */

/**
 * @typedef {object} Matches
 * @property {DeadLetter[]} found
 * @property {boolean} current false once the filters have changed, when "all" would mean the old ones
 */

const PAGE = 500;
const TYPING_MS = 200;

const SOURCES = [
  ['all', 'Any source'],
  ['turn', 'Turns'],
  ['message', 'Messages'],
];

/**
 * @param {Api} api
 * @param {Query} filters
 */
async function readEntries(api, filters) {
  /** @type {DeadLetter[]} */
  const entries = [];
  // A long page may be cut short by the reply's size, so only an empty one marks the end.
  while (entries.length < MOST_ENTRIES) {
    const after = entries.at(-1)?.id;
    const page = await api.get(DEAD_LETTERS, { ...filters, payloads: false, limit: PAGE, after });
    if (page.length === 0) break;
    entries.push(...page);
  }
  return entries;
}

/**
 * A space around a pasted id is likely a slip, but a conversation's id may really have one.
 * @param {Api} api
 * @param {Record<string, string>} typed
 * @returns {Promise<DeadLetter[]>}
 */
async function lookUp(api, typed) {
  for (const conversationId of new Set([typed.conversationId, typed.conversationId.trim()])) {
    if (conversationId && !isConversationId(conversationId)) continue;
    const filters = { ...typed, error: typed.error.trim(), conversationId };
    const found = await readEntries(api, filters);
    if (found.length > 0) return found;
  }
  return [];
}

/**
 * @param {Context} context
 * @param {() => void} onChange
 */
function filterBar({ api, params }, onChange) {
  const workspace = params.get('workspace') ?? '';
  const workspaces = [['', 'All workspaces'], ...(workspace ? [[workspace, workspace]] : [])];
  const controls = {
    error: search('Error contains', params.get('error') ?? '', onChange),
    conversationId: search('Conversation or address', params.get('conversationId') ?? '', onChange),
    source: choice('Source', SOURCES, params.get('source') ?? 'all', onChange),
    workspace: choice('Workspace', workspaces, workspace, onChange),
  };
  workspaceOptions(api, controls.workspace);
  return {
    element: toolbar(Object.values(controls)),
    read: () =>
      Object.fromEntries(Object.entries(controls).map(([name, { value }]) => [name, value])),
  };
}

/**
 * @param {(key: string) => void} choose
 * @returns {Column<ErrorGroup & {chosen: boolean}>[]}
 */
const groupColumns = (choose) => [
  { title: 'Count', kind: 'number', cell: ({ size }) => h('strong', {}, number(size)) },
  {
    title: 'Error',
    kind: 'wide',
    cell({ key, shape, chosen }) {
      const toggle = button(
        shape || '(no text)',
        () => choose(chosen ? '' : key),
        'plain user-text',
      );
      toggle.ariaPressed = String(chosen);
      return toggle;
    },
  },
  { title: 'Latest', kind: 'number', cell: ({ latest }) => time(latest) },
];

/**
 * @param {Context} context
 * @returns {Column<DeadLetter>[]}
 */
const entryColumns = (context) => [
  {
    title: 'Entry',
    kind: 'bare',
    cell: (entry) => button(entry.id, () => inspect(context, entry), 'plain name'),
  },
  {
    title: 'Conversation or address',
    kind: 'bare',
    cell: laneLink,
    order: ({ conversationId }) => conversationId,
  },
  {
    title: 'Error',
    kind: 'wide',
    cell: ({ error }) => errorLine(error),
  },
  { title: 'Workspace', cell: ({ workspace }) => minorName(workspace) },
  { title: 'Attempts', kind: 'number', cell: ({ attempts }) => attempts },
  {
    title: 'Died',
    kind: 'number',
    cell: ({ timestamp }) => time(timestamp),
    order: ({ timestamp }) => timestamp,
  },
  { title: 'Actions', kind: 'tools', cell: (entry) => deadLetterButtons(context, entry, 'small') },
];

/** @param {Query} filters */
function nothing({ error, conversationId, workspace, source }) {
  return error || conversationId || workspace || source !== 'all'
    ? empty(
        'Nothing matches',
        'Error text is matched by case, and a conversation or address whole.',
      )
    : empty('No dead letters', 'Work that fails for good waits here to be replayed or discarded.');
}

/**
 * The entries that the filters match, or those of one group among them, with what acts on them all.
 * @param {Context} context
 * @param {() => void} widen
 */
function entryPanel(context, widen) {
  const table = new Table({
    label: 'Dead letters',
    key: ({ id }) => id,
    columns: entryColumns(context),
    empty: () => empty('None is left with the chosen error'),
  });
  const extent = h('small');
  const everyError = button('Show every error', widen, 'small');
  const bulk = h('div', { class: 'actions' });
  const element = panel('Entries', table.element, [extent, everyError, bulk]);

  /**
   * @param {Matches} matches
   * @param {string} group
   */
  const show = ({ found, current }, group) => {
    const entries = group ? found.filter((entry) => groupOf(entry) === group) : found;
    table.show(entries);
    element.hidden = found.length === 0;
    everyError.hidden = !group;
    const total = count(entries.length, 'dead letter') + (group && ' with the chosen error');
    setText(extent, found.length < MOST_ENTRIES ? total : `The oldest ${total}`);
    const matched = [current, entries.map(({ id }) => id)];
    redraw(bulk, matched, () => current && entries.length > 0 && bulkButtons(context, entries));
  };
  return { element, show, rewind: () => table.rewind() };
}

/**
 * @param {Context} context
 * @returns {Page}
 */
export function deadLettersPage(context) {
  let group = context.params.get('group') ?? '';
  /** @type {Matches} */
  let matches = { found: [], current: false };

  const draw = () => {
    groups.show(
      groupByError(matches.found).map((each) => ({ ...each, chosen: each.key === group })),
    );
    entries.show(matches, group);
  };
  /** @param {string} key */
  const choose = (key) => {
    group = key;
    remember({ group });
    entries.rewind();
    draw();
  };
  const reloadSoon = coalesce(TYPING_MS, () => context.refresh());
  const bar = filterBar(context, () => {
    remember(bar.read());
    matches.current = false;
    groups.rewind();
    entries.rewind();
    entries.show(matches, group);
    reloadSoon();
  });
  const groups = new Table({
    label: 'Errors',
    pageSize: 6,
    key: ({ key }) => key,
    columns: groupColumns(choose),
    empty: () => nothing(bar.read()),
  });
  const entries = entryPanel(context, () => choose(''));

  const load = async () => {
    const typed = bar.read();
    const found = await lookUp(context.api, typed);
    if (JSON.stringify(typed) !== JSON.stringify(bar.read())) return;
    matches = { found, current: true };
    draw();
  };
  return {
    body: [h('div', { class: 'panel' }, bar.element, groups.element), entries.element],
    load,
  };
}
