import { path } from '../../lib/api.js';
import { h, redraw } from '../../lib/dom.js';
import { button, empty, notice, stateBadge, time } from '../../lib/widgets.js';
import { deadLetterButtons } from '../dead-letter-actions.js';
import { askToErase } from '../erasure.js';
import { eventDetails, eventTime } from '../events.js';
import { conversationLink, itemLink, mailboxLink, queueLink } from '../links.js';
import { outputPanel } from '../output.js';
import { concealed, errorText, facts, itemState, panel } from '../parts.js';
import { suspensionPanel } from '../suspension.js';
import { Table } from '../table.js';
import { threadPanel } from '../thread.js';
import { waitingNotice } from '../waiting.js';

/** @import {Content} from '../../lib/dom.js' */
/** @import {AuditEvent, Item, Message, Turn} from '../../lib/types.js' */
/** @import {Context, Page} from '../pages.js' */

/** @returns {Table<AuditEvent>} */
const historyTable = () =>
  new Table({
    label: 'History',
    key: ({ seq }) => String(seq),
    empty: () => empty('No events', 'They are purged after the retention window.'),
    columns: [
      { title: 'Time', kind: 'bare', cell: ({ at }) => eventTime(at) },
      { title: 'Event', kind: 'bare', cell: ({ type }) => stateBadge(type) },
      { title: 'Details', kind: 'wide', cell: eventDetails },
      { title: 'When', kind: 'bare', cell: ({ at }) => time(at) },
    ],
  });

/** @param {Item} item */
const lifeFacts = ({ state, attempt, createdAt, expiresAt, dueAt, leaseExpiresAt }) => ({
  Attempt: attempt,
  Created: time(createdAt),
  Due: dueAt ? time(dueAt) : undefined,
  'Lease ends': leaseExpiresAt ? time(leaseExpiresAt) : undefined,
  Expires: ['queued', 'expired'].includes(state) && time(expiresAt),
});

/** @param {Item & Pick<Message, 'answer'>} item */
function contents({ payload, result, answer }) {
  return [
    concealed('payload', async () => payload),
    result !== undefined && concealed('result', async () => result),
    answer && concealed('answer', async () => answer.payload),
  ];
}

/**
 * @template {Item} T
 * @param {Context} context
 * @param {'messages' | 'turns'} collection
 * @param {(item: T) => Record<string, Content>} describe
 * @param {{element: HTMLElement, show: (item: T) => unknown}[]} [panels] above the content
 * @returns {Page}
 */
function itemPage(context, collection, describe, panels = []) {
  const { api, workspace, params } = context;
  const id = params.get('id') ?? '';
  const route = path`/v1/${collection}/${id}`;
  const why = h('div');
  const head = h('div', { class: 'panel spread' });
  const failure = h('div');
  const content = h('div', { class: 'inset' });
  const history = historyTable();

  const load = async () => {
    /** @type {[T & Pick<Message, 'answer'>, {events: AuditEvent[]}]} */
    const [item, { events }] = await Promise.all([
      api.get(route, { workspace }),
      api.get(`${route}/events`, { workspace }),
    ]);
    const { error, deadLetterId, tokenId, payload, result, answer } = item;
    // A suspension has a panel that says more.
    redraw(
      why,
      [item.waiting],
      () => item.waiting?.reason !== 'suspended' && waitingNotice(context, item),
    );
    redraw(head, item, () => [
      facts({ State: itemState(item), ...describe(item), Token: tokenId, ...lifeFacts(item) }),
      h(
        'div',
        { class: 'actions' },
        deadLetterId && deadLetterButtons(context, deadLetterId),
        tokenId &&
          button(
            'Erase by token…',
            () => askToErase(context, workspace, { collection, tokenId }),
            'danger',
          ),
      ),
    ]);
    redraw(failure, [error], () => error && panel('Last error', errorText(error)));
    redraw(content, [payload, result, answer], () => contents(item));
    history.show(events);
    await Promise.all(panels.map(({ show }) => show(item)));
  };
  const caution = h('small', {}, 'Hidden until asked for: it may be what a person typed');
  const body = [
    why,
    head,
    failure,
    ...panels.map(({ element }) => element),
    panel('Content', content, caution),
    panel('History', history.element),
  ];
  return { title: id, body, load };
}

/**
 * @param {Context} context
 * @returns {Page}
 */
export function messagePage(context) {
  const { workspace } = context;
  /** @param {string | null | undefined} address */
  const mailbox = (address) => address && mailboxLink(workspace, address);
  /** @param {string | undefined} id */
  const link = (id) => id && itemLink(workspace, id);
  /** @param {Message} item */
  const describe = (item) => ({
    Kind: item.kind,
    From: mailbox(item.from),
    To: mailbox(item.to),
    Team: mailbox(item.team),
    'Copy of': link(item.originalId),
    'Reply to': mailbox(item.replyTo),
    'In reply to': link(item.inReplyTo),
    Turn: link(item.turnId),
    Question: item.gate,
    Choices: item.choices?.join(' · '),
    'Answered by': mailbox(item.answer?.from),
    Reached: item.reached?.join(', '),
    Missed: item.missed?.join(', '),
  });
  return itemPage(context, 'messages', describe, [threadPanel(context)]);
}

/**
 * @param {Context} context
 * @returns {Page}
 */
export function turnPage(context) {
  const { workspace, params } = context;
  const id = params.get('id') ?? '';
  const element = h('div', { class: 'stack' });
  const cut = 'Its output is not whole: some of it was too large, or had no room.';
  /** @param {Turn} turn */
  const show = ({ suspension, outputCut }) =>
    redraw(element, [suspension, outputCut], () => [
      suspension && suspensionPanel(context, id, suspension),
      outputCut && notice('warn', cut),
    ]);
  /** @param {Turn} turn */
  const describe = ({ conversationId, queue, group, replyTo, interrupted }) => ({
    Conversation: conversationLink(workspace, conversationId),
    Queue: queueLink(workspace, queue),
    Group: group && h('span', { class: 'name' }, group),
    'Reply to': replyTo && mailboxLink(workspace, replyTo),
    Interrupted: interrupted?.flatMap((each) => [itemLink(workspace, each), ' ']),
  });
  return itemPage(context, 'turns', describe, [{ element, show }, outputPanel(context, id)]);
}
