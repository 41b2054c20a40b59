// What a handler's exception means, and its text. It may be any value, so nothing here throws.

import { DoNotRetry, RetryLater } from './errors.js';
import { stringifyExactly } from './json.js';

/** The server cuts an error's text at about this length. */
const LONGEST_TEXT = 16_384;
/** Causes may form a circle, and a group may be huge. */
const MOST_DEPTH = 8;
const MOST_SHOWN = 12;

export interface Failure {
  text: string;
  retry: boolean;
  later?: Pick<RetryLater, 'seconds' | 'countAttempt' | 'pauseQueue'>;
}

type Thrown = Partial<
  Record<
    'name' | 'message' | 'stack' | 'cause' | 'errors' | 'error' | 'suppressed' | 'seconds',
    unknown
  >
>;

/** An error of another realm, as under Jest, is no `instanceof Error`. */
const isError = (value: unknown): value is Thrown =>
  value instanceof Error || Object.prototype.toString.call(value) === '[object Error]';

/** The name also serves for a copy of the package that is too old to have the brand. */
const isFinal = (error: unknown): boolean =>
  error instanceof DoNotRetry || (Object(error) as Thrown).name === 'DoNotRetry';

function isLater(error: unknown): error is RetryLater {
  const { name, seconds } = Object(error) as Thrown;
  return (error instanceof RetryLater || name === 'RetryLater') && typeof seconds === 'number';
}

/** `Promise.any` and the AI SDK's retries list their errors, and `using` pairs two. */
function membersOf(value: unknown): unknown[] {
  const { name, errors, error, suppressed } = Object(value) as Thrown;
  if (name === 'SuppressedError') return [suppressed, error];
  return Array.isArray(errors) ? errors : [];
}

function innerErrors(error: unknown): unknown[] {
  const { cause } = Object(error) as Thrown;
  return cause ? [...membersOf(error), cause] : membersOf(error);
}

/** The outermost error that has a meaning. Of several side by side, the one that holds back most. */
function meaningIn(error: unknown, seen = new Set<unknown>()): unknown {
  if (isFinal(error) || isLater(error)) return error;
  if (seen.has(error)) return undefined;
  seen.add(error);
  const meanings = innerErrors(error).map((inner) => meaningIn(inner, seen));
  return (
    meanings.find(isFinal) ?? meanings.filter(isLater).sort((a, b) => b.seconds - a.seconds)[0]
  );
}

/** A group's own message says only that something failed. */
function firstLeaf(error: unknown, depth = 0): unknown {
  const { name } = Object(error) as Thrown;
  const members = name === 'AggregateError' || name === 'SuppressedError' ? membersOf(error) : [];
  return members.length > 0 && depth < MOST_DEPTH ? firstLeaf(members[0], depth + 1) : error;
}

function inspect(value: unknown): string {
  if (typeof value !== 'object' || value === null) return String(value);
  try {
    return stringifyExactly(value) ?? '{}';
  } catch {
    return Object.prototype.toString.call(value);
  }
}

function describe(error: unknown): string {
  if (!isError(error)) return inspect(error);
  const frames = inspect(error.stack).match(/^[ \t]+at .*$/gm) ?? [];
  return [`${inspect(error.name)}: ${inspect(error.message).trim()}`, ...frames].join('\n');
}

/** The first line says what went wrong. Its stack and causes follow, and then what wrapped it. */
function textOf(lead: unknown, thrown: unknown): string {
  const parts = new Map<unknown, string>();
  function add(error: unknown, label: string): void {
    if (parts.has(error) || parts.size === MOST_SHOWN) return;
    parts.set(error, label + describe(error));
    if (isError(error)) for (const inner of innerErrors(error)) add(inner, 'Caused by ');
  }
  add(lead, '');
  add(thrown, 'Within ');
  const text = [...parts.values()].join('\n').slice(0, LONGEST_TEXT);
  return text.replace(/\p{Surrogate}|\0/gu, '\uFFFD') || 'the handler threw an empty string';
}

export function failureOf(thrown: unknown): Failure {
  try {
    const meaning = meaningIn(thrown);
    const text = textOf(meaning ?? firstLeaf(thrown), thrown);
    return { text, retry: !isFinal(meaning), later: isLater(meaning) ? meaning : undefined };
  } catch {
    return { text: 'the handler threw a value that cannot be read', retry: true };
  }
}
