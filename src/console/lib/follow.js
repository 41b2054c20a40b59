// Following the event log.

import { now } from './clock.js';
import { readStream } from './stream.js';

/** @import {Api, Query} from './api.js' */
/** @import {Frame} from './library.js' */
/** @import {Stream} from './stream.js' */
/** @import {AuditEvent} from './types.js' */

/**
 * @typedef {object} Position
 * @property {string} [cursor] the last id seen
 * @property {number} [since] until there is one: when the first try began, if it failed
 */

/**
 * @typedef {object} Subscription
 * @property {Query} [query]
 * @property {Position} [position] moved on with each frame, for a later `follow` to resume at
 * @property {AbortSignal} signal
 * @property {(event: AuditEvent) => void} onEvent each one once, in order
 * @property {Stream['onConnection']} onConnection
 * @property {(delayed: boolean) => void} onDelayed whether the server has fallen back on polling
 * @property {() => void} onGap events were missed for good
 * @property {() => void} [onStart] every change from here on will come as an event
 */

/** More than the page's clock can be off. */
const CLOCK_MARGIN_MS = 1000;

/**
 * @param {Subscription} subscription
 * @param {Frame} frame
 * @param {boolean} resumed
 */
function dispatch({ onEvent, onDelayed, onGap, onStart }, { event, data }, resumed) {
  switch (event) {
    case 'system.ready':
      onDelayed(Boolean(JSON.parse(data).degraded));
      return resumed ? undefined : onStart?.();
    case 'system.degraded':
      return onDelayed(true);
    case 'system.recovered':
      return onDelayed(false);
    case 'system.gap':
      return onGap();
    default:
      return data && !event?.startsWith('system.') ? onEvent(JSON.parse(data)) : undefined;
  }
}

/**
 * @param {Api} api
 * @param {Subscription} subscription
 */
export function follow(api, subscription) {
  const { query, signal, position = {} } = subscription;
  const began = Math.floor(now()) - CLOCK_MARGIN_MS;
  return readStream(api, {
    route: '/v1/view/events',
    query: () => ({ ...query, since: position.cursor ? undefined : position.since }),
    position,
    signal,
    onFrame: (frame) => dispatch(subscription, frame, position.cursor !== undefined),
    onConnection(state, refusal) {
      if (state === 'reconnecting') position.since ??= began;
      subscription.onConnection(state, refusal);
    },
  });
}
