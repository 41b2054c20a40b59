import { empty, stateBadge, time } from '../../lib/widgets.js';
import { eventDetails, eventTime } from '../events.js';
import { itemLink, mailboxLink } from '../links.js';
import { panel } from '../parts.js';
import { Table } from '../table.js';
import { threadPanel } from '../thread.js';
import { itemPage } from './item.js';

/** @import {AuditEvent, Message} from '../../lib/types.js' */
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
  const thread = threadPanel(context);
  const history = historyTable();
  return itemPage(context, 'messages', describe, {
    above: [thread.element],
    below: [panel('History', history.element)],
    async show(message, events) {
      history.show(events);
      await thread.show(message);
    },
  });
}
