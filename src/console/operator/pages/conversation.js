import { path } from '../../lib/api.js';
import { h } from '../../lib/dom.js';
import { firstLine } from '../../lib/format.js';
import { itemList } from '../items.js';

/** @import {Turn} from '../../lib/types.js' */
/** @import {Context, Page} from '../pages.js' */
/** @import {Column} from '../table.js' */

/** @type {Column<Turn>[]} */
const COLUMNS = [
  { title: 'Queue', cell: ({ queue }) => queue },
  {
    title: 'Last error',
    kind: 'wide',
    cell: ({ error }) => error && h('span', { class: 'user-text' }, firstLine(error, 200)),
  },
];

/**
 * @param {Context} context
 * @returns {Page}
 */
export function conversationPage(context) {
  const id = context.params.get('id') ?? '';
  const route = path`/v1/conversations/${id}/turns`;
  const { element, load } = itemList(context, {
    title: 'Turns',
    route,
    query: {},
    columns: COLUMNS,
  });
  return { title: id, body: element, load };
}
