// A value is encoded at the call that takes it, which throws if it would not be stored as it is.

import { RestanteError, invalid } from './errors.js';
import { stringifyExactly } from './json.js';

/** The server's limits on a payload, a result, a chunk, a memory, a checkpoint and a prompt. */
const MOST_BYTES = 2 ** 20;
const MOST_DEPTH = 128;
/** A field may be a list of messages or of calls, with values inside. */
const ENVELOPE_DEPTH = 5;

/** Text that is JSON already, as a field of a call. */
export class Encoded {
  constructor(readonly json: string) {}
}

export const bytesIn = (text: string): number => new TextEncoder().encode(text).length;

export const tooLarge = (message: string): RestanteError =>
  new RestanteError(413, { error: 'too_large', message });

/** The prototype of a plain object is the last, also in another realm such as Jest's. */
const isClass = (prototype: object | null): prototype is object =>
  prototype !== null && Object.getPrototypeOf(prototype) !== null;

function getterOf(prototype: object | null): string | undefined {
  if (!isClass(prototype)) return undefined;
  const members = Object.entries(Object.getOwnPropertyDescriptors(prototype));
  const getter = members.find(([, member]) => member.get !== undefined);
  return getter?.[0] ?? getterOf(Object.getPrototypeOf(prototype) as object | null);
}

/** What `value` is, if JSON would lose some of it. JSON keeps an object's own fields alone. */
function lossIn(value: object): string | undefined {
  const kind = Object.prototype.toString.call(value).slice('[object '.length, -1);
  if (kind !== 'Object') return `${/^[AEIO]/.test(kind) ? 'an' : 'a'} ${kind}`;
  const prototype = Object.getPrototypeOf(value) as object | null;
  if (!isClass(prototype)) return undefined;
  const instance = `an instance of ${value.constructor?.name || 'a class'}`;
  const getter = getterOf(prototype);
  if (getter) return `${instance} with the getter ${getter}`;
  return Object.keys(value).length === 0 ? `${instance} with no public field` : undefined;
}

const step = (key: string | number): string =>
  typeof key === 'string' && /^[a-z_$][\w$]*$/i.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;

function check(root: unknown, name: string, mostDepth: number): void {
  const parents: object[] = [];
  const keys: (string | number)[] = [];

  function refuse(what: string): never {
    throw new TypeError(`${name}${keys.map(step).join('')} is ${what}, which JSON cannot hold`);
  }

  function visitMember(value: unknown, key: string | number): void {
    keys.push(key);
    visit(value);
    keys.pop();
  }

  function visitMembers(value: object): void {
    if (Array.isArray(value)) {
      for (let index = 0; index < value.length; index++) visitMember(value[index], index);
      return;
    }
    const loss = lossIn(value);
    if (loss) refuse(loss);
    // A field that is undefined is left out, and so reads the same.
    for (const [key, each] of Object.entries(value)) if (each !== undefined) visitMember(each, key);
  }

  function visit(given: unknown): void {
    let value = given as { toJSON?: (key: string) => unknown } | null | undefined;
    if (typeof value === 'object' && typeof value?.toJSON === 'function') {
      value = value.toJSON(String(keys.at(-1) ?? '')) as typeof value;
      if (value === null && lossIn(given as object) === 'a Date') refuse('an invalid Date');
    }
    if (value === undefined || (typeof value === 'number' && !Number.isFinite(value)))
      refuse(String(value));
    if (typeof value === 'function' || typeof value === 'symbol') refuse(`a ${typeof value}`);
    if (typeof value !== 'object' || value === null) return;
    if (parents.includes(value)) refuse('a circular reference');
    if (parents.push(value) > mostDepth)
      throw invalid(`${name} is nested more than ${MOST_DEPTH} deep`);
    visitMembers(value);
    parents.pop();
  }

  visit(root);
}

/** For a call that is made now, whose limits the server will check. */
export function encodeField(value: unknown, name: string): string {
  if (value instanceof Encoded) return value.json;
  if (typeof value !== 'string') check(value, name, MOST_DEPTH + ENVELOPE_DEPTH);
  return stringifyExactly(value);
}

/** For a call that is made later, when a refusal would be too late for the handler. */
export function encodeValue(value: unknown, name: string): Encoded {
  if (typeof value !== 'string') check(value, name, MOST_DEPTH);
  const json = stringifyExactly(value);
  // A character takes up to 3 bytes, so most need no counting.
  const bytes = json.length * 3 > MOST_BYTES ? bytesIn(json) : 0;
  if (bytes > MOST_BYTES) throw tooLarge(`${name} has ${bytes} bytes; the most is ${MOST_BYTES}`);
  return new Encoded(json);
}

/** Each of an object's fields as a value, in the order of their names. */
export function encodeEach(fields: object): Record<string, Encoded> {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  given.sort(([one], [other]) => (one < other ? -1 : 1));
  return Object.fromEntries(given.map(([name, value]) => [name, encodeValue(value, name)]));
}

export const objectOf = (fields: Record<string, Encoded>): string =>
  `{${Object.entries(fields)
    .map(([name, { json }]) => `${JSON.stringify(name)}:${json}`)
    .join(',')}}`;

export const listOf = (entries: string[]): Encoded => new Encoded(`[${entries.join(',')}]`);
