// Erasing a workspace's mail, or the workspace itself.

import { path } from '../lib/api.js';
import { ask } from '../lib/dialog.js';
import { h } from '../lib/dom.js';
import { bytes, count } from '../lib/format.js';
import { field } from '../lib/widgets.js';
import { choice } from './parts.js';

/** @import {Workspace} from '../lib/types.js' */
/** @import {Context} from './pages.js' */

const STATES = [
  ['', 'Choose…'],
  ['true', 'Only mail that has ended'],
  ['false', 'Only mail that is unfinished'],
  ['any', 'Both'],
];

const nameBox = () => h('input', { maxlength: 200, autocapitalize: 'off', spellcheck: 'false' });

/**
 * @param {Context} context
 * @param {Workspace} workspace
 */
export function askToEraseMail(context, { name }) {
  const [prefix, from] = [nameBox(), nameBox()];
  const ended = choice('State', STATES, '');
  // With no default, a stray Enter erases nothing.
  ended.required = true;
  const effect =
    'Every message that matches when you confirm is cancelled and erased, with its result and ' +
    'its dead letter. Turns are left. This cannot be undone.';
  ask({
    title: `Erase mail in ${name}?`,
    body: [
      field('To addresses that start with', prefix, 'Leave it empty for any.'),
      field('From the address', from, 'Leave it empty for any.'),
      field('State', ended),
      h('p', {}, effect),
    ],
    verb: 'Erase',
    danger: true,
    async action() {
      const query = {
        prefix: prefix.value.trim(),
        from: from.value.trim(),
        ended: ended.value === 'any' ? '' : ended.value,
      };
      if (!Object.values(query).some(Boolean))
        throw new Error('Give an address, or choose one state.');
      const route = path`/administration/workspaces/${name}/messages`;
      const { erased } = await context.api
        .call('DELETE', route, { query, silenceSeconds: Infinity })
        .finally(context.refresh);
      return `Erased ${count(erased, 'message')}.`;
    },
  });
}

/**
 * @param {Context} context
 * @param {Workspace} workspace
 */
export function askToDeleteWorkspace(context, { name, bytes: size }) {
  const typed = nameBox();
  const effect =
    `Its tokens stop working at once, and all its ${bytes(size)} of mail, turns and events are ` +
    'erased. This cannot be undone.';
  ask({
    title: `Delete the workspace ${name}?`,
    body: [h('p', {}, effect), field('Type its name to confirm', typed)],
    verb: 'Delete',
    danger: true,
    async action() {
      if (typed.value.trim() !== name) throw new Error(`Type ${name} to delete it.`);
      const route = path`/administration/workspaces/${name}`;
      await context.api
        .call('DELETE', route, { silenceSeconds: Infinity })
        .finally(context.refresh);
      return `Deleted ${name}.`;
    },
  });
}
