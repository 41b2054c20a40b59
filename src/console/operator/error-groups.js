import { firstLine } from '../lib/format.js';

/** @import {DeadLetter} from '../lib/types.js' */

/**
 * @typedef {object} ErrorGroup
 * @property {string} shape the first line, with `…` for each part that differs among its entries
 * @property {string} phrase its longest part that does not differ, to filter by
 * @property {number} size
 * @property {number} latest
 */

const LONGEST_SHAPE = 200;

/** A word with a digit in it is likely an id, a count or a duration. */
const VARIABLE = /([\w-]*\d[\w-]*)/;

/**
 * @param {(string | null)[]} parts of a line, null where they differ
 * @returns {Pick<ErrorGroup, 'shape' | 'phrase'>}
 */
function describe(parts) {
  const fixed = [''];
  for (const part of parts) {
    if (part === null) fixed.push('');
    else fixed[fixed.length - 1] += part;
  }
  const phrase = fixed.reduce((longest, each) => (each.length > longest.length ? each : longest));
  return { shape: fixed.join('…'), phrase: phrase.trim() };
}

/**
 * Puts together errors whose first lines differ only in numbers and ids. Largest group first.
 * @param {DeadLetter[]} entries
 * @returns {ErrorGroup[]}
 */
export function groupByError(entries) {
  /** @type {Map<string, {parts: (string | null)[], size: number, latest: number}>} */
  const groups = new Map();
  for (const { error, timestamp } of entries) {
    const parts = firstLine(error, LONGEST_SHAPE).split(VARIABLE);
    const key = parts.filter((_, i) => i % 2 === 0).join('\n');
    const group = groups.get(key) ?? { parts, size: 0, latest: 0 };
    groups.set(key, {
      parts: group.parts.map((part, i) => (part === parts[i] ? part : null)),
      size: group.size + 1,
      latest: Math.max(group.latest, timestamp),
    });
  }
  return [...groups.values()]
    .map(({ parts, size, latest }) => ({ ...describe(parts), size, latest }))
    .sort((a, b) => b.size - a.size);
}
