import { ask } from '../lib/dialog.js';
import { h } from '../lib/dom.js';
import { button, field, notice, time } from '../lib/widgets.js';

/** @import {Api} from '../lib/api.js' */
/** @import {Vitals} from './vitals.js' */

/**
 * @param {Api} api
 * @param {Vitals} vitals
 * @param {{frozen: boolean, reason?: string}} body
 */
async function setFreeze(api, vitals, body) {
  await api.call('PUT', '/administration/freeze', { body });
  vitals.refresh();
}

/**
 * @param {Api} api
 * @param {Vitals} vitals
 */
export function askToFreeze(api, vitals) {
  const reason = h('input', { required: true, maxlength: 200 });
  const effect =
    'Sends, receives and claims are refused in every workspace until the freeze is lifted, even ' +
    'across restarts. Work under a lease can still finish, and deadlines run on.';
  ask({
    title: 'Freeze all writes?',
    body: [h('p', {}, effect), field('Reason', reason, 'Every operator will see it.')],
    verb: 'Freeze',
    danger: true,
    action: () => setFreeze(api, vitals, { frozen: true, reason: reason.value.trim() }),
  });
}

/**
 * @param {Api} api
 * @param {Vitals} vitals
 */
export function freezeBanner(api, vitals) {
  const { reason, since } = vitals.freeze;
  const lift = () =>
    ask({
      title: 'Lift the freeze?',
      body: h('p', {}, 'Sends and deliveries resume at once, in every workspace.'),
      verb: 'Lift freeze',
      action: () => setFreeze(api, vitals, { frozen: false }),
    });
  return notice(
    'busy',
    h(
      'p',
      {},
      h('strong', {}, 'Frozen ', time(since), reason ? ': ' : '.'),
      h('span', { class: 'user-text' }, reason),
    ),
    button('Lift freeze…', lift, 'small'),
  );
}
