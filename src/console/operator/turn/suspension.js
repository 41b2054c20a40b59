// What a suspended turn waits for, and an operator's resume.

import { path } from '../../lib/api.js';
import { ask } from '../../lib/dialog.js';
import { h } from '../../lib/dom.js';
import { payloadOf, payloadView } from '../../lib/payload.js';
import { button, field, time } from '../../lib/widgets.js';
import { itemLink } from '../links.js';
import { choice, facts, panel } from '../parts.js';

/** @import {Step, Suspension} from '../../lib/types.js' */
/** @import {Context} from '../pages.js' */

/**
 * @typedef {object} Reply
 * @property {HTMLElement[]} fields
 * @property {() => string} read gives JSON text, with `null` for nothing
 */

/**
 * @param {string[]} choices
 * @returns {Reply}
 */
function chosenReply(choices) {
  const select = choice('Reply', [['', 'Choose…'], ...choices.map((each) => [each, each])], '');
  select.required = true;
  return { fields: [field('Reply', select)], read: () => JSON.stringify(select.value) };
}

/** @returns {Reply} */
function typedReply() {
  const box = h('textarea', { rows: 2 });
  const asJson = h('input', { type: 'checkbox' });
  return {
    fields: [
      field('Reply', box, 'Its runner gets this. It may be left empty.'),
      h('label', { class: 'check' }, asJson, 'Send as JSON'),
    ],
    read: () => (box.value.trim() ? payloadOf(box.value, asJson.checked) : 'null'),
  };
}

/**
 * Names the suspension, so that a slow answer cannot end a later one.
 * @param {Context} context
 * @param {string} id
 * @param {Suspension} suspension
 */
function askToResume(context, id, { number, prompt, choices }) {
  const route = path`/administration/workspaces/${context.workspace}/turns/${id}/resume`;
  const reply = choices ? chosenReply(choices) : typedReply();
  const fields = `"number":${number},"idempotencyKey":"${crypto.randomUUID()}"`;
  ask({
    title: `Resume ${id}?`,
    body: [prompt && payloadView(prompt), ...reply.fields],
    verb: 'Resume',
    async action() {
      const body = `{${fields},"payload":${reply.read()}}`;
      const { duplicate } = await context.api
        .call('POST', route, { body })
        .finally(context.refresh);
      return duplicate ? `An earlier try had resumed ${id}.` : `Resumed ${id}.`;
    },
  });
}

/**
 * @param {string} workspace
 * @param {Suspension} suspension
 * @param {Step['kind']} [kind]
 */
function awaited(workspace, { questionId, forClient }, kind) {
  if (questionId) return ['The answer to ', itemLink(workspace, questionId)];
  if (kind === 'children') return 'Its children to end';
  if (kind === 'sleep') return 'The end of its sleep';
  return forClient ? 'Its end user' : 'A resume, which its end user cannot give';
}

/**
 * @param {Context} context
 * @param {string} id of the turn
 * @param {Suspension} suspension
 * @param {Step} [step] the same wait, as one of its steps
 */
export function suspensionPanel(context, id, suspension, step) {
  const { prompt, choices, questionId, until } = suspension;
  const terms = facts({
    Step: step?.name && h('span', { class: 'name' }, step.name),
    'Waits for': awaited(context.workspace, suspension, step?.kind),
    Choices: choices && h('span', { class: 'user-text' }, choices.join(' · ')),
    [step?.kind === 'sleep' ? 'Wakes' : 'Times out']: until ? time(until) : 'Never',
  });
  const tool = questionId
    ? h('small', {}, 'Only the recipient of its question can resume it')
    : button('Resume…', () => askToResume(context, id, suspension), 'small');
  return panel(
    'Suspended',
    h('div', { class: 'inset' }, prompt && payloadView(prompt), terms),
    tool,
  );
}
