// What the pages of a message and of a turn share.

import { path } from '../../lib/api.js';
import { h, redraw } from '../../lib/dom.js';
import { button, time } from '../../lib/widgets.js';
import { deadLetterButtons, readDeadLetter } from '../dead-letter-actions.js';
import { askToErase } from '../erasure.js';
import { concealed, errorText, facts, itemState, panel } from '../parts.js';
import { waitingNotice } from '../waiting.js';

/** @import {Content} from '../../lib/dom.js' */
/** @import {AuditEvent, Item, Message} from '../../lib/types.js' */
/** @import {Context, Page} from '../pages.js' */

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
 * @param {object} own the page's own panels
 * @param {HTMLElement[]} own.above the content
 * @param {HTMLElement[]} [own.below]
 * @param {(item: T, events: AuditEvent[]) => Promise<void>} own.show
 * @returns {Page}
 */
export function itemPage(context, collection, describe, { above, below = [], show }) {
  const { api, workspace, params } = context;
  const id = params.get('id') ?? '';
  const route = path`/v1/${collection}/${id}`;
  const why = h('div');
  const head = h('div', { class: 'panel spread' });
  const failure = h('div');
  const content = h('div', { class: 'inset' });

  const load = async () => {
    /** @type {[T & Pick<Message, 'answer'>, {events: AuditEvent[]}]} */
    const [item, { events }] = await Promise.all([
      api.get(route, { workspace }),
      api.get(`${route}/events`, { workspace }),
    ]);
    const { error, deadLetterId, tokenId, payload, result, answer } = item;
    const deadLetter = deadLetterId && (await readDeadLetter(context, deadLetterId));
    // A suspension has a panel that says more.
    const isSuspended = ['suspended', 'children'].includes(item.waiting?.reason ?? '');
    redraw(why, [item.waiting], () => !isSuspended && waitingNotice(context, item));
    redraw(head, [item, deadLetter], () => [
      facts({ State: itemState(item), ...describe(item), Token: tokenId, ...lifeFacts(item) }),
      h(
        'div',
        { class: 'actions' },
        deadLetter && deadLetterButtons(context, deadLetter),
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
    await show(item, events);
  };
  const caution = h('small', {}, 'Hidden until asked for: it may be what a person typed');
  const body = [why, head, failure, ...above, panel('Content', content, caution), ...below];
  return { title: id, body, load };
}
