import { now } from './clock.js';

const grouped = new Intl.NumberFormat('en');
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const fractional = new Intl.NumberFormat('en', {
  maximumFractionDigits: 2,
  maximumSignificantDigits: 4,
  roundingPriority: 'morePrecision',
});
const clockTime = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const dateTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });

/** Each unit, its length in seconds, and the count from which the next unit takes over. */
const UNITS = /** @type {const} */ ([
  ['s', 1, 60],
  ['min', 60, 120],
  ['h', 3600, 48],
  ['days', 86_400, Infinity],
]);

/** @param {number} value */
export const number = (value) => grouped.format(value);

/** @param {number} value */
export const shortNumber = (value) => compact.format(value);

/**
 * An amount of usage, which may be millions of tokens or a sliver of a cent.
 * @param {number} value
 */
export const quantity = (value) => fractional.format(value);

/**
 * @param {number} value
 * @param {string} one
 * @param {string} [many]
 */
export const count = (value, one, many = `${one}s`) =>
  `${number(value)} ${value === 1 ? one : many}`;

/**
 * @param {number} ms
 * @param {(count: number) => number} [round]
 */
export function duration(ms, round = Math.floor) {
  const seconds = Math.max(0, ms / 1000);
  const [unit, length] = UNITS.find(([, size, limit]) => seconds < size * limit) ?? UNITS[0];
  return `${round(seconds / length)} ${unit}`;
}

/**
 * Finer than `duration`, for times that are compared with each other.
 * @param {number} ms
 */
export function elapsed(ms) {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(Math.floor(ms / 100) / 10).toFixed(1)} s`;
  const seconds = Math.floor(ms / 1000);
  const i = UNITS.findLastIndex(([, size]) => seconds >= size);
  const [[small, smallSize], [large, largeSize]] = [UNITS[i - 1], UNITS[i]];
  const whole = Math.floor(seconds / largeSize);
  const rest = Math.floor((seconds % largeSize) / smallSize);
  return `${large === 'days' ? count(whole, 'day') : `${whole} ${large}`} ${rest} ${small}`;
}

/** @param {number} at */
export function relative(at) {
  const ahead = at - now();
  if (Math.abs(ahead) < 5000) return ahead > 1000 ? 'in a moment' : 'just now';
  return ahead > 0 ? `in ${duration(ahead, Math.round)}` : `${duration(-ahead)} ago`;
}

/** @param {number} at */
export const clock = (at) => clockTime.format(at);

/** @param {number} at */
export const date = (at) => dateTime.format(at);

/**
 * The time of day, with the date unless it is today.
 * @param {number} at
 */
export const moment = (at) =>
  new Date(at).toDateString() === new Date(now()).toDateString() ? clock(at) : date(at);

/** @param {number} size */
export function bytes(size) {
  if (size < 1024) return count(size, 'byte');
  const power = Math.min(Math.floor(Math.log2(size) / 10), 4);
  return `${(size / 1024 ** power).toFixed(1)} ${' KMGT'[power]}iB`;
}

/**
 * The first line of `text` that is not blank, cut to `limit` characters.
 * @param {string} text
 * @param {number} limit
 */
export function firstLine(text, limit) {
  const [line] = text.trimStart().split(/[\r\n]/, 1);
  return [...line.slice(0, 2 * limit)].slice(0, limit).join('').trimEnd();
}
