// The steps of a turn on one of the invite's queues: their names, times and usage.

import { explain, path } from '../lib/api.js';
import { inform } from '../lib/dialog.js';
import { h, setText } from '../lib/dom.js';
import { elapsed } from '../lib/format.js';
import { stepName, usageOf, usageView } from '../lib/steps.js';
import { button } from '../lib/widgets.js';

/** @import {Api} from '../lib/api.js' */
/** @import {Step} from '../lib/types.js' */

const PAGE = 100;

/** @param {Step} step */
function line(step) {
  const { name, kind, startedAt, endedAt, usage } = step;
  return h(
    'li',
    {},
    name !== undefined && kind !== 'step' && h('span', { class: 'tag' }, kind),
    h('span', { class: 'name' }, stepName(step)),
    usageView(usageOf(usage)),
    h('small', {}, endedAt ? elapsed(endedAt - startedAt) : 'not ended'),
  );
}

/**
 * @param {Api} api
 * @param {string} id of the turn
 */
export function showSteps(api, id) {
  const list = h('ol', { class: 'steps' });
  const status = h('p', { class: 'muted', role: 'status' });
  /** @type {string | undefined} */
  let after;
  const read = async () => {
    more.hidden = true;
    setText(status, 'Loading…');
    try {
      /** @type {{steps: Step[], next?: string}} */
      const page = await api.get(path`/v1/turns/${id}/steps`, {
        payloads: false,
        limit: PAGE,
        after,
      });
      list.append(...page.steps.map(line));
      after = page.next;
      more.hidden = !after;
      setText(status, list.firstChild ? '' : 'It has recorded no step.');
    } catch (error) {
      more.hidden = false;
      setText(status, explain(error));
    }
  };
  const more = button('Show more', read);
  inform(`Steps of ${id}`, list, status, more);
  read();
}
