import { explain, path } from '../lib/api.js';
import { ask, inform } from '../lib/dialog.js';
import { h } from '../lib/dom.js';
import { count } from '../lib/format.js';
import { button, time } from '../lib/widgets.js';
import { groupByError } from './error-groups.js';
import { conversationLink, itemLink, mailboxLink } from './links.js';
import { concealed, errorText, facts } from './parts.js';

/** @import {Query} from '../lib/api.js' */
/** @import {DeadLetter} from '../lib/types.js' */
/** @import {Context} from './pages.js' */

export const DEAD_LETTERS = '/administration/coordinator/dead-letters';

const NAMED_ERRORS = 4;
const NAMED_WORKSPACES = 8;

/** As many as fit a request line that nginx takes. */
const IDS_IN_A_CALL = 400;

const VERBS = {
  Replay: {
    done: 'Replayed',
    method: 'POST',
    suffix: '/replay',
    danger: false,
    warning:
      'A turn goes on from its last suspension, with its answer and its output so far. From there, ' +
      'or from the start if it had none, its side effects run again: whatever an attempt sent, ' +
      'charged or wrote may be done twice.',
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

/**
 * The warning, and for a replay its one option.
 * @param {Verb} verb
 */
function terms(verb) {
  const fresh = h('input', { type: 'checkbox' });
  const label = 'Start turns from nothing, and ask their questions again';
  return {
    body: [
      h('p', {}, VERBS[verb].warning),
      verb === 'Replay' && h('label', { class: 'check' }, fresh, label),
    ],
    options: () => (fresh.checked ? { fresh: true } : undefined),
  };
}

/**
 * @param {Context} context
 * @param {Verb} verb
 * @param {string} id
 */
function askForOne(context, verb, id) {
  const { done, method, suffix, danger } = VERBS[verb];
  const { body, options } = terms(verb);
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
  const { body, options } = terms(verb);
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
 * @param {string} id
 * @param {string} [size]
 */
export const deadLetterButtons = (context, id, size = '') =>
  VERB_NAMES.map((verb) =>
    button(verb, () => askForOne(context, verb, id), VERBS[verb].danger ? `${size} danger` : size),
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
    }),
    errorText(error),
    concealed('payload', async () => (await api.get(DEAD_LETTERS + path`/${id}`)).payload),
  );
}
