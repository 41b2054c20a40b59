import { path } from '../lib/api.js';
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

const VERBS = {
  Replay: {
    done: 'Replayed',
    method: 'POST',
    suffix: '/replay',
    danger: false,
    warning:
      'The work starts over, so its side effects run again: whatever an earlier attempt already ' +
      'sent, charged or wrote may be done twice.',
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
 * @param {Context} context
 * @param {Verb} verb
 * @param {string} id
 */
function askForOne(context, verb, id) {
  const { done, method, suffix, danger, warning } = VERBS[verb];
  ask({
    title: `${verb} ${id}?`,
    body: h('p', {}, warning),
    verb,
    danger,
    async action() {
      const route = DEAD_LETTERS + path`/${id}` + suffix;
      await context.api.call(method, route).finally(() => refresh(context));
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

/**
 * @param {Context} context
 * @param {Verb} verb
 * @param {Query} filters
 * @param {DeadLetter[]} entries what the filters matched, oldest first
 */
function askForAll(context, verb, filters, entries) {
  const { done, method, suffix, danger, warning } = VERBS[verb];
  // Whatever dies while the operator reads the question is not part of the answer.
  const query = { ...filters, through: entries.at(-1)?.id };
  ask({
    title: `${verb} ${count(entries.length, 'dead letter')}?`,
    body: [reach(entries), h('p', {}, warning)],
    verb,
    danger,
    async action() {
      const call = context.api.call(method, DEAD_LETTERS + suffix, { query });
      const reply = await call.finally(() => refresh(context));
      return `${done} ${count(reply.replayed ?? reply, 'dead letter')}.`;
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
 * @param {Query} filters
 * @param {DeadLetter[]} entries
 */
export const bulkButtons = (context, filters, entries) =>
  VERB_NAMES.map((verb) =>
    button(
      `${verb} all…`,
      () => askForAll(context, verb, filters, entries),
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
  const { id, itemId, source, workspace, attempts, timestamp, error } = entry;
  inform(
    `Dead letter ${id}`,
    facts({
      [source === 'turn' ? 'Conversation' : 'Mailbox']: laneLink(entry),
      History: itemLink(workspace, itemId),
      Workspace: workspace,
      Attempts: attempts,
      Died: time(timestamp),
    }),
    errorText(error),
    concealed('payload', async () => (await api.get(DEAD_LETTERS + path`/${id}`)).payload),
  );
}
