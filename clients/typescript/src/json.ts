// JSON in which a bigint is a number. Node.js 20 has no access to a value's source text, so such
// a number passes through the built-in functions as a marked string.

import { uniqueId } from './unique.js';

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

function stringifyBigints(value: unknown): string {
  const mark = uniqueId();
  const marked = JSON.stringify(value, (_, each: unknown) =>
    typeof each === 'bigint' ? `${mark}${each}` : each,
  );
  return marked.replace(new RegExp(`"${mark}(-?\\d+)"`, 'g'), '$1');
}

export function stringifyExactly(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    return stringifyBigints(value);
  }
}

/** As `JSON.parse`, but an integer that a number would round becomes a bigint. */
export function parseExactly(text: string): unknown {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  const mark = uniqueId();
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${mark}${token}"` : token,
  );
  return JSON.parse(marked, (_, value: unknown) =>
    typeof value === 'string' && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value,
  );
}
