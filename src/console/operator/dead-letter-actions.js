import { explain, path } from '../lib/api.js';
import { ask, inform } from '../lib/dialog.js';
import { fill, h } from '../lib/dom.js';
import { count } from '../lib/format.js';
import { button, time } from '../lib/widgets.js';
import { groupByError } from './error-groups.js';
import { conversationLink, itemLink, mailboxLink } from './links.js';
import { concealed, errorText, facts } from './parts.js';

/** @import {Query} from '../lib/api.js' */
/** @import {Content} from '../lib/dom.js' */
/** @import {DeadLetter} from '../lib/types.js' */
/** @import {Context} from './pages.js' */

export const DEAD_LETTERS = '/administration/coordinator/dead-letters';

const NAMED_ERRORS = 4;
const NAMED_WORKSPACES = 8;

/** As many as fit a request line that nginx takes. */
const IDS_IN_A_CALL = 400;

const AFRESH =
  'A turn that starts afresh loses its steps, answers, output and transcript items, and its ' +
  'unfinished children are cancelled. Every step runs again, and every question is asked again.';

const VERBS = {
  Replay: {
    done: 'Replayed',
    method: 'POST',
    suffix: '/replay',
    danger: false,
    warning: 'Whatever runs again repeats its side effects: it may send, charge or write twice.',
  },
  Discard: {
    done: 'Discarded',
    method: 'DELETE',
    suffix: '',
    danger: true,
    warning: 'The payload is erased and the work will never run. This cannot be undone.',
  },
};

/** @typedef {keyof typeof VERBS} Verb */

const VERB_NAMES = /** @type {Verb[]} */ (Object.keys(VERBS));

/** @param {Context} context */
function refresh(context) {
  context.refresh();
  context.vitals.refresh();
}

/** @param {DeadLetter} entry a turn's */
const keptSteps = ({ steps = 0, lastStep }) => [
  h('strong', { class: 'name' }, lastStep),
  steps > 1 ? `, the last of its ${count(steps, 'recorded step')}` : ', its one recorded step',
];

/**
 * Where a replay of turns goes on from.
 * @param {DeadLetter[]} turns
 * @returns {Content}
 */
function goingOn(turns) {
  const recorded = turns.filter(({ steps }) => steps).length;
  const fromTop = 'from the start, or from its last suspension if it had one.';
  const kept = 'Recorded steps keep their results, answers and output, and do not run again.';
  if (turns.length === 1)
    return recorded
      ? ['The turn goes on after ', ...keptSteps(turns[0]), `. ${kept}`]
      : `The turn has no recorded step, so it runs ${fromTop}`;
  const rest = turns.length - recorded;
  return [
    recorded > 0 &&
      `${count(recorded, 'turn goes', 'turns go')} on after the last recorded step. ${kept} `,
    rest > 0 && `${count(rest, 'turn has', 'turns have')} no recorded step: each runs ${fromTop}`,
  ];
}

/**
 * What will happen, and for a replay of turns its one option.
 * @param {Verb} verb
 * @param {DeadLetter[]} entries
 */
function terms(verb, entries) {
  const turns = entries.filter(({ source }) => source === 'turn');
  const plan = h('p', { 'aria-live': 'polite' }, goingOn(turns));
  const fresh = h('input', { type: 'checkbox' });
  fresh.addEventListener('change', () => fill(plan, fresh.checked ? AFRESH : goingOn(turns)));
  const option = h('label', { class: 'check' }, fresh, 'Start afresh');
  const warning = h('p', {}, VERBS[verb].warning);
  return {
    body: verb === 'Replay' && turns.length > 0 ? [plan, warning, option] : [warning],
    options: () => (fresh.checked ? { fresh: true } : undefined),
  };
}

/**
 * @param {Context} context
 * @param {Verb} verb
 * @param {DeadLetter} entry
 */
function askForOne(context, verb, entry) {
  const { id } = entry;
  const { done, method, suffix, danger } = VERBS[verb];
  const { body, options } = terms(verb, [entry]);
  ask({
    title: `${verb} ${id}?`,
    body,
    verb,
    danger,
    async action() {
      const route = DEAD_LETTERS + path`/${id}` + suffix;
      await context.api.call(method, route, { body: options() }).finally(() => refresh(context));
      return `${done} ${id}.`;
    },
  });
}

/**
 * The errors about to be acted on, since a filter may match more than the one that was meant.
 * @param {DeadLetter[]} entries
 */
function reach(entries) {
  const groups = groupByError(entries);
  const others = groups.length - NAMED_ERRORS;
  const lines = groups
    .slice(0, NAMED_ERRORS)
    .map(({ size, shape }) => h('li', { class: 'user-text' }, `${size} × ${shape}`));
  return h(
    'ul',
    { class: 'reach' },
    lines,
    others > 0 && h('li', {}, count(others, 'other error')),
  );
}

/** @param {DeadLetter[]} entries */
function whereabouts(entries) {
  const names = [...new Set(entries.map(({ workspace }) => workspace))];
  const others = names.length - NAMED_WORKSPACES;
  return h(
    'p',
    {},
    names.length > 1 ? `In ${names.length} workspaces: ` : 'In the workspace ',
    h('strong', {}, names.slice(0, NAMED_WORKSPACES).join(', ')),
    others > 0 && ` and ${count(others, 'other')}`,
    '.',
  );
}

/** @param {DeadLetter} entry */
const itemNumber = ({ itemId }) => BigInt(itemId.slice(itemId.indexOf('-') + 1));

/**
 * Names each entry, so that whatever dies while the operator reads the question is left alone. A
 * runner may take a turn between two calls, so they go in the order of submission, not of death.
 * @param {Context} context
 * @param {Verb} verb
 * @param {DeadLetter[]} entries
 * @param {Query} [options]
 * @returns {Promise<number>} how many were still there to act on
 */
async function actOnAll({ api }, verb, entries, options) {
  const ordered = [...entries].sort((a, b) => Number(itemNumber(a) - itemNumber(b)));
  const { done, method, suffix } = VERBS[verb];
  let total = 0;
  for (let i = 0; i < entries.length; i += IDS_IN_A_CALL) {
    const ids = ordered
      .slice(i, i + IDS_IN_A_CALL)
      .map(({ id }) => id)
      .join();
    try {
      const reply = await api.call(method, DEAD_LETTERS + suffix, {
        query: { source: 'all', ids, ...options },
      });
      total += reply.replayed ?? reply;
    } catch (error) {
      if (total === 0) throw error;
      throw new Error(`${explain(error)} ${done} ${total} before that.`, { cause: error });
    }
  }
  return total;
}

/**
 * @param {Context} context
 * @param {Verb} verb
 * @param {DeadLetter[]} entries
 */
function askForAll(context, verb, entries) {
  const { done, danger } = VERBS[verb];
  const { body, options } = terms(verb, entries);
  ask({
    title: `${verb} ${count(entries.length, 'dead letter')}?`,
    body: [reach(entries), whereabouts(entries), ...body],
    verb,
    danger,
    async action() {
      const total = await actOnAll(context, verb, entries, options()).finally(() =>
        refresh(context),
      );
      return `${done} ${count(total, 'dead letter')}.`;
    },
  });
}

/**
 * @param {Context} context
 * @param {DeadLetter} entry
 * @param {string} [size]
 */
export const deadLetterButtons = (context, entry, size = '') =>
  VERB_NAMES.map((verb) =>
    button(
      verb,
      () => askForOne(context, verb, entry),
      VERBS[verb].danger ? `${size} danger` : size,
    ),
  );

/**
 * @param {Context} context
 * @param {DeadLetter[]} entries
 */
export const bulkButtons = (context, entries) =>
  VERB_NAMES.map((verb) =>
    button(
      `${verb} all…`,
      () => askForAll(context, verb, entries),
      VERBS[verb].danger ? 'small danger' : 'small',
    ),
  );

/**
 * Without its payload.
 * @param {Context} context
 * @param {string} id
 * @returns {Promise<DeadLetter | undefined>}
 */
export const readDeadLetter = async ({ api }, id) =>
  /** @type {DeadLetter[]} */ (
    await api.get(DEAD_LETTERS, { source: 'all', ids: id, payloads: false })
  )[0];

/** @param {DeadLetter} entry */
export const laneLink = ({ source, workspace, conversationId }) =>
  (source === 'turn' ? conversationLink : mailboxLink)(workspace, conversationId);

/**
 * Shows one entry whole. Its payload is not even fetched until the operator asks.
 * @param {Context} context
 * @param {DeadLetter} entry
 */
export function inspect({ api }, entry) {
  const { id, itemId, source, workspace, attempts, timestamp, error, tokenId } = entry;
  inform(
    `Dead letter ${id}`,
    facts({
      [source === 'turn' ? 'Conversation' : 'Mailbox']: laneLink(entry),
      History: itemLink(workspace, itemId),
      Workspace: workspace,
      Token: tokenId,
      Attempts: attempts,
      Died: time(timestamp),
      'A replay goes on after': entry.steps ? keptSteps(entry) : undefined,
    }),
    errorText(error),
    concealed('payload', async () => (await api.get(DEAD_LETTERS + path`/${id}`)).payload),
  );
}
