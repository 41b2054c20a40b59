// What a handler is given, and how its end becomes a lease verb.

import type { ClaimedTurn, Delivery, NewMessage } from './api.js';
import { MOST_ENTRIES } from './batcher.js';
import { DoNotRetry, RestanteError, hasCode } from './errors.js';
import { type Failure, failureOf } from './failure.js';
import { type Holder, type Item, type Lease, isVoid } from './lease.js';
import type { Fields } from './request.js';
import {
  type Encoded,
  bytesIn,
  encodeEach,
  encodeValue,
  listOf,
  objectOf,
  tooLarge,
} from './values.js';

/** What a request of 8 MiB surely holds beside a result and a memory. */
const MOST_MAIL_BYTES = 5 * 2 ** 20;
const LONGEST_DELAY_SECONDS = 315_360_000;
const LONGEST_QUEUE_PAUSE_SECONDS = 86_400;

export type SuspendOptions = Omit<Fields<'suspend'>, 'receipt'>;

interface Job<Payload> {
  payload: Payload;
  /** Aborts when the work is cancelled or suspended, its lease is lost, or the worker must stop. */
  readonly signal: AbortSignal;
  /** Sends a message in the same transaction as the ack: once, and only if the handler succeeds. */
  sendOnAck: (to: string, payload: unknown, options?: Omit<NewMessage, 'to' | 'payload'>) => void;
}

export interface RunningMessage<Payload = unknown>
  extends Job<Payload>, Omit<Delivery, 'payload'> {}

export interface RunningTurn<Payload = unknown, Memory = unknown>
  extends Job<Payload>, Omit<ClaimedTurn, 'payload' | 'memory'> {
  /** What an earlier turn of the conversation gave to `remember`. */
  readonly memory?: Memory;
  /** Adds a chunk to the turn's output. It is sent in the background, and before the result. */
  write: (chunk: unknown) => void;
  /** If this turn completes, the conversation's later turns have this as their `memory`. */
  remember: (memory: Memory) => void;
  /** Ends this run, by throwing. The handler is run again with `resumed` and `checkpoint`. */
  suspend: (options?: SuspendOptions) => never;
}

/** What became of one run of a handler. `unconfirmed`: the server never said. */
export type Outcome =
  'completed' | 'suspended' | 'failed' | 'dead' | 'released' | 'cancelled' | 'lost' | 'unconfirmed';

/** The server has answered, and would answer the same again. */
const isRefusal = (error: unknown): error is RestanteError =>
  error instanceof RestanteError && !hasCode(error, 'cancelled', 'lease_lost', 'unauthenticated');

/**
 * The handler's view of a turn or a message. Its functions work when taken off it. Each encodes its
 * value there and then, and has changed nothing if it throws.
 */
export class Run {
  readonly #lease: Lease;
  readonly #holder: Holder;
  readonly #item: Item;
  #mail?: string[];
  #mailBytes = 0;
  #memory?: Encoded;
  #suspension?: Record<string, Encoded>;
  /** Why the suspension must not be made after all. */
  #conflict?: Error;

  constructor(holder: Holder, lease: Lease, item: Item) {
    this.#holder = holder;
    this.#lease = lease;
    this.#item = item;
    Object.assign(this, item);
  }

  get signal(): AbortSignal {
    return this.#lease.signal;
  }

  sendOnAck: Job<unknown>['sendOnAck'] = (to, payload, options) => {
    const message = objectOf({
      ...encodeEach({ ...options, to }),
      payload: encodeValue(payload, 'payload'),
    });
    if (!this.#lease.isOpen) return;
    const bytes = this.#mailBytes + bytesIn(message);
    if (bytes > MOST_MAIL_BYTES || this.#mail?.length === MOST_ENTRIES)
      throw tooLarge(`an ack sends at most ${MOST_ENTRIES} messages, and ${MOST_MAIL_BYTES} bytes`);
    (this.#mail ??= []).push(message);
    this.#mailBytes = bytes;
  };

  write = (chunk: unknown): void => this.#lease.write(encodeValue(chunk, 'chunk'));

  remember = (memory: unknown): void => {
    const encoded = encodeValue(memory, 'memory');
    if (this.#lease.isOpen) this.#memory = encoded;
  };

  /** It is recorded, so that it holds even if the handler catches what is thrown. */
  suspend = (options: SuspendOptions = {}): never => {
    const suspension = encodeEach(options);
    const ending = new DOMException('the turn is suspended', 'AbortError');
    if (this.#suspension) this.#refuseSecond(this.#suspension, suspension);
    else if (this.#lease.isOpen) this.#suspension = suspension;
    this.#lease.abort(ending);
    throw ending;
  };

  /** The next run has one answer, and can tell only by its checkpoint what that answers. */
  #refuseSecond(first: Record<string, Encoded>, second: Record<string, Encoded>): void {
    if (objectOf(first) === objectOf(second)) return;
    const [one, other] = [first, second].map(
      ({ prompt }) => prompt?.json.slice(0, 200) ?? 'no prompt',
    );
    const twice = `suspend() was called twice in one run, with ${one} and with ${other}`;
    if (first.checkpoint?.json !== second.checkpoint?.json || this.#lease.hasReturned)
      this.#holder.report(new Error(`${twice}; only the first is asked`), this.#lease.id);
    else
      this.#conflict ??= new DoNotRetry(
        `${twice}; give each a checkpoint that says which was answered`,
      );
  }

  /** Tells the server how the handler ended. */
  static async settle(run: Run, end: PromiseSettledResult<unknown>): Promise<Outcome> {
    const lease = run.#lease;
    try {
      if (lease.interruption) return await run.#giveBack(lease.interruption);
      if (run.#conflict) return await run.#fail(run.#conflict);
      if (end.status === 'rejected' && !run.#suspension) return await run.#fail(end.reason);
      return await run.#finish(end.status === 'fulfilled' ? end.value : undefined);
    } catch (error) {
      if (isVoid(error)) return error.code === 'cancelled' ? 'cancelled' : 'lost';
      if (hasCode(error, 'unauthenticated')) run.#holder.onUnauthenticated(error);
      run.#holder.report(error, lease.id);
      return 'unconfirmed';
    }
  }

  /** After a cancellation the server refuses this, and lets the conversation go on. */
  async #giveBack(reason: Error): Promise<Outcome> {
    if (hasCode(reason, 'lease_lost')) return 'lost';
    return this.#orPlainFailure(this.#release({}), true);
  }

  async #finish(value: unknown): Promise<Outcome> {
    const what = this.#suspension ? 'suspension' : 'result';
    const unstorable = (cause: unknown): Error =>
      new DoNotRetry(`the ${what} cannot be stored: ${(Object(cause) as Error).message}`);
    let result: Encoded | undefined;
    try {
      if (!this.#suspension && value !== undefined) result = encodeValue(value, 'result');
    } catch (error) {
      return this.#fail(unstorable(error));
    }
    try {
      if (!this.#suspension) return await this.#complete(result);
      await this.#lease.settle('suspend', this.#suspension);
      return 'suspended';
    } catch (error) {
      if (!isRefusal(error)) throw error;
      // After any other refusal, doing the work again would end the same way.
      const mayPass = error.status === 429 || error.code === 'unavailable';
      return this.#fail(mayPass ? error : unstorable(error));
    }
  }

  async #complete(result?: Encoded): Promise<Outcome> {
    const answers = 'kind' in this.#item && this.#item.kind === 'question';
    if (answers && result) await this.#answer(this.#item, result);
    const send = (this.#mail && listOf(this.#mail)) as never;
    await this.#lease.settle('ack', {
      result: answers ? undefined : result,
      memory: this.#memory,
      send,
    });
    return 'completed';
  }

  async #answer({ id, to }: Delivery, payload: Encoded): Promise<void> {
    const { connection, signal } = this.#holder;
    try {
      await connection.call('answer', { id, payload, from: to, signal }, this.#lease.persistence());
    } catch (error) {
      if (!hasCode(error, 'already_answered', 'gate_closed')) throw error;
    }
  }

  #fail(error: unknown): Promise<Outcome> {
    const failure = failureOf(error);
    if (!failure.later) this.#holder.report(error, this.#lease.id);
    return this.#orPlainFailure(this.#record(failure), failure.retry);
  }

  #record({ text, retry, later }: Failure): Promise<Outcome> {
    const pauses = later?.pauseQueue && this.#holder.holdsTurns;
    const delay = later && {
      delaySeconds: Math.min(later.seconds, LONGEST_DELAY_SECONDS),
      pauseQueueSeconds: pauses ? Math.min(later.seconds, LONGEST_QUEUE_PAUSE_SECONDS) : undefined,
    };
    if (later?.countAttempt === false) return this.#release({ ...delay });
    return this.#charge({ error: text, retry, ...delay });
  }

  /** Whatever in a verb was refused, this one has none of it. */
  async #orPlainFailure(verb: Promise<Outcome>, retry: boolean): Promise<Outcome> {
    try {
      return await verb;
    } catch (error) {
      if (!isRefusal(error) || error.code === 'not_found') throw error;
      this.#holder.report(error, this.#lease.id);
      return this.#charge({ error: `the handler's end was refused: ${error.message}`, retry });
    }
  }

  async #release(fields: Omit<Fields<'release'>, 'receipt'>): Promise<Outcome> {
    await this.#lease.settle('release', fields);
    return 'released';
  }

  async #charge(fields: Omit<Fields<'fail'>, 'receipt'>): Promise<Outcome> {
    return (await this.#lease.settle('fail', fields)).state === 'dead' ? 'dead' : 'failed';
  }
}
