// The head of a timeline: where a turn's time went, and what it has used.

import { h } from '../../lib/dom.js';
import { elapsed, number, quantity } from '../../lib/format.js';
import { usageOf } from '../../lib/steps.js';
import { largestShare, lengthOf } from './chronicle.js';

/** @import {Content} from '../../lib/dom.js' */
/** @import {Turn} from '../../lib/types.js' */
/** @import {Period, Phase} from './chronicle.js' */
/** @import {Entry} from './timeline.js' */

/** @type {Record<Phase, string>} */
export const PHASE_NAMES = {
  running: 'Running',
  children: 'Waiting for children',
  waiting: 'Waiting',
  queued: 'Queued',
  dead: 'Dead letter',
};

/**
 * A call counts as what its child has used, with that one's descendants.
 * @param {Entry} entry
 */
export const usageIn = ({ step, child }) => usageOf(child ? child.totalUsage : step?.usage);

/**
 * @param {Entry} entry
 * @param {string} name
 */
export const amountIn = (entry, name) => usageIn(entry).find(([each]) => each === name)?.[1] ?? 0;

/**
 * @param {Content} label
 * @param {string} value
 * @param {...Content} notes
 */
const total = (label, value, ...notes) =>
  h(
    'div',
    {},
    h('dt', {}, label),
    h(
      'dd',
      {},
      h('strong', {}, value),
      notes.filter(Boolean).map((note) => h('small', {}, note)),
    ),
  );

/**
 * @param {Entry[]} entries
 * @param {(entry: Entry) => number} amountOf
 * @param {(amount: number) => string} format
 */
function mostOf(entries, amountOf, format) {
  const most = largestShare(entries, amountOf);
  if (!most) return null;
  const name = h('span', { class: 'user-text' }, most.name);
  const times = most.times > 1 ? ` ×${number(most.times)}` : '';
  return ['Top: ', name, `${times}, ${format(most.amount)}`];
}

/**
 * @param {Entry[]} entries
 * @param {Period[]} periods
 * @param {number} now
 */
export function timeTotals(entries, periods, now) {
  const byPhase = Map.groupBy(periods, ({ phase }) => phase);
  /** @param {Entry} entry */
  const work = (entry) => (entry.step?.kind === 'step' ? lengthOf(entry, now) : 0);
  return /** @type {Phase[]} */ (Object.keys(PHASE_NAMES)).flatMap((phase) => {
    const length = byPhase.get(phase)?.reduce((sum, period) => sum + lengthOf(period, now), 0);
    const label = h('span', { class: `badge phase-${phase}` }, PHASE_NAMES[phase]);
    const most = phase === 'running' && mostOf(entries, work, elapsed);
    return length === undefined ? [] : total(label, elapsed(length), most);
  });
}

/**
 * @param {Turn} turn
 * @param {Entry[]} entries
 */
export function usageTotals(turn, entries) {
  const own = new Map(usageOf(turn.usage));
  return usageOf(turn.totalUsage ?? turn.usage).map(([name, amount]) => {
    const theirs = amount - (own.get(name) ?? 0);
    return total(
      h('span', { class: 'user-text' }, name),
      quantity(amount),
      mostOf(entries, (entry) => amountIn(entry, name), quantity),
      theirs !== 0 && `All children: ${quantity(theirs)}`,
    );
  });
}
