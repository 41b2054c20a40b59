// One turn or message while a worker holds it: its renewals, what it stores and its last verb.
//
// A lease that lapses may come straight back to the same worker, whose own claim then voids the
// receipt. The lease adopts the new receipt and goes on, so that good work is not thrown away.

import type { ClaimedTurn, Delivery, Written } from './api.js';
import type { Connection, Options, Part } from './connection.js';
import { DoNotRetry, ForeignReply, NoToken, RestanteError, hasCode } from './errors.js';
import { stringifyExactly } from './json.js';
import { type Entry, Outbox, type Verb } from './outbox.js';
import type { Operation, Reply } from './request.js';
import type { Policy } from './retry.js';

export const RENEWALS_IN_A_LEASE = 3;
const LONGEST_RENEWAL_SECONDS = 10;
/** Fewer may be bad luck, as behind a balancer in the middle of a deploy. */
const FEWEST_REFUSALS = 4;

export type Item = ClaimedTurn | Delivery;
type LastVerb = 'ack' | 'suspend' | 'fail' | 'release';

/** What the leases of one worker share. */
export interface Holder {
  connection: Connection;
  leaseSeconds: number;
  holdsTurns: boolean;
  /** Aborts when the worker has stopped. */
  signal: AbortSignal;
  report: (error: unknown, id?: string) => void;
  /** Resolves once the work that a claim may be bringing has been offered. */
  claimAnswered: () => Promise<void>;
  /** The lease waits for the server to relent, which should hold up no other work. */
  onStalled: (lease: Lease) => void;
  /** The token is refused, and there is no other. */
  onUnauthenticated: (error: Error) => void;
}

export const isVoid = (error: unknown): error is RestanteError =>
  hasCode(error, 'cancelled', 'lease_lost', 'not_found');

const cancelled = (id: string): Error =>
  new RestanteError(409, { error: 'cancelled', message: `${id} was cancelled` });

/** What a handler is given, beyond what all claims of the item have in common. */
const stageOf = (item: Item): string =>
  'resumed' in item ? stringifyExactly([item.resumed, item.checkpoint]) : '';

export class Lease {
  readonly id: string;
  readonly #holder: Holder;
  /** The claim that it goes by. */
  #item: Item;
  readonly #stage: string;
  #receipt: string;
  #attempt: number;
  #offer?: { item: Item; answer: (isTaken: boolean) => void };
  #phase: 'running' | 'returned' | 'settling' | 'ended' = 'running';
  /** Why the handler was told to stop, if it was. */
  interruption?: Error;
  /** The same, or else that it has suspended. After either, nothing that it does is kept. */
  #abortReason?: Error;
  #controller?: AbortController;
  #outbox?: Outbox;
  /** The steps that this run has sent to be recorded. */
  #recorded?: string[];
  /** A step or an item was not stored, so the turn fails whatever the handler does. */
  failure?: Error;

  constructor(holder: Holder, item: Item) {
    this.#holder = holder;
    this.id = item.id;
    this.#item = item;
    this.#stage = stageOf(item);
    this.#receipt = item.receipt;
    this.#attempt = item.attempt;
  }

  /** Made on demand, because it costs as much as the rest of a turn's bookkeeping. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#abortReason) this.#controller.abort(this.#abortReason);
    return this.#controller.signal;
  }

  get hasReturned(): boolean {
    return this.#phase !== 'running';
  }

  /** What the handler does still counts. */
  get isOpen(): boolean {
    return !this.hasReturned && !this.#abortReason;
  }

  /** Steps and items are still kept, as they are after a cancellation. */
  get isRecording(): boolean {
    return this.isOpen || (!this.hasReturned && hasCode(this.interruption, 'cancelled'));
  }

  abort(reason: Error): void {
    if (!this.isOpen) return;
    this.#abortReason = reason;
    this.#controller?.abort(reason);
  }

  interrupt(reason: Error): void {
    if (this.isOpen) this.interruption = reason;
    this.abort(reason);
  }

  add(entry: Entry): void {
    this.#outbox ??= new Outbox(
      {
        host: this.#holder.connection.host,
        send: (parts) => this.#send(parts),
        onRefused: (refused, error) => this.#onRefused(refused, error),
      },
      this.#item as ClaimedTurn,
    );
    this.#outbox.add(entry);
  }

  /** Records a step or submits a child, after all that was added before. `json` is its bulk. */
  record<Answer>(
    operation: Verb['operation'],
    fields: { name: string },
    json = '',
  ): Promise<Answer> {
    if (operation === 'recordStep') (this.#recorded ??= []).push(fields.name);
    this.#attempt = 1; // Either is progress, with which the server counts attempts anew.
    return new Promise((resolve, reject) => {
      const settle: Verb['settle'] = (end) =>
        end.status === 'fulfilled'
          ? resolve(end.value as Answer)
          : reject(this.failure ?? end.reason);
      this.add({ operation, fields, characters: json.length, step: fields.name, settle });
    });
  }

  /** Gives nothing if all that can be stored has been. */
  flush(): Promise<void> | undefined {
    return this.#outbox?.flush();
  }

  report(error: unknown): void {
    this.#holder.report(error, this.id);
  }

  /** Doing the work again would cost as much, and end the same way. */
  failForGood(step: string | undefined, cause: unknown): Error {
    const what = step === undefined ? 'an item' : `the step '${step}'`;
    const { message } = Object(cause) as Error;
    return (this.failure ??= new DoNotRetry(`${what} cannot be stored: ${message}`));
  }

  /** The handler has returned. */
  close(): void {
    this.#phase = 'returned';
  }

  /** There will be no more verbs. */
  end(): void {
    this.#phase = 'ended';
    this.#offer?.answer(false);
    this.#offer = undefined;
  }

  /** Whether `item` is this one again, and has been charged an attempt since. */
  precedes(item: Item): boolean {
    return item.id === this.id && item.attempt > this.#attempt;
  }

  /** Whether the lease goes on as `item`. With its last verb out, that waits for the verb's reply. */
  adopt(item: Item): Promise<boolean> {
    return new Promise((answer) => {
      if (this.#phase === 'ended' || this.interruption || !this.#knowsAllOf(item))
        return answer(false);
      this.#offer?.answer(true); // Its receipt is void too, so there is nothing to run.
      this.#offer = { item, answer };
      if (this.#phase !== 'settling') this.#takeOffer();
    });
  }

  /**
   * Keeps trying through any outage. While other calls are answered and this one is refused, as by
   * a full mailbox or a firewall, it tries only as long as any call does.
   */
  persistence(): Policy {
    const { connection, report, onStalled } = this.#holder;
    let [refusals, replies, deadline] = [0, -1, 0];
    const persists = (error: unknown): boolean => {
      const mayBeThisCall = error instanceof ForeignReply || hasCode(error, 'over_ceiling');
      if (mayBeThisCall && replies < connection.replies) {
        replies = connection.replies;
        deadline ||= Date.now() + connection.retrySeconds * 1000;
        if (++refusals >= FEWEST_REFUSALS && Date.now() >= deadline) return false;
        onStalled(this);
      }
      report(error, this.id);
      return true;
    };
    return { persists };
  }

  /** Ends the lease, after the last of what was added. */
  async settle<O extends LastVerb>(
    verb: O,
    fields: Omit<Options<O>, 'receipt'>,
  ): Promise<Reply<O>> {
    for (;;) {
      for (let flushing; (flushing = this.flush());) await flushing;
      this.#phase = 'settling';
      const receipt = this.#receipt;
      const policy = this.persistence();
      let wasRepeated = false;
      const persists: Policy['persists'] = (...given) => (wasRepeated = policy.persists(...given));
      try {
        return await this.#call(verb, fields, { persists });
      } catch (error) {
        // These void their own receipt, so a repeat cannot tell whether the first try did.
        const mayBeDone = wasRepeated && (verb === 'fail' || verb === 'release');
        if (mayBeDone || !(await this.#hasMovedOn(receipt, error))) throw error;
      }
    }
  }

  /**
   * Also finds out whether the lease still stands. A turn is renewed by empty output, which, unlike
   * `extend`, goes on holding the conversation after a cancellation. It tries until the next is due.
   */
  async renew(): Promise<void> {
    const { holdsTurns, leaseSeconds } = this.#holder;
    const period = leaseSeconds / RENEWALS_IN_A_LEASE;
    const next = Date.now() + period * 1000;
    const policy: Policy = {
      persists: (_, pause) => this.#phase !== 'ended' && Date.now() + pause * 1000 < next,
      urgentSeconds: Math.min(period / 2, LONGEST_RENEWAL_SECONDS),
    };
    const receipt = this.#receipt;
    try {
      if (holdsTurns) await this.#call('writeOutput', {}, policy);
      else await this.#call('extend', { leaseSeconds }, policy);
    } catch (error) {
      if (this.hasReturned || (await this.#hasMovedOn(receipt, error))) return;
      this.#heed(error);
      // The server is there for other workers, one of which will soon have this turn.
      if (error instanceof NoToken || hasCode(error, 'forbidden')) this.interrupt(error);
    }
  }

  #call<O extends Operation>(
    operation: O,
    fields: Omit<Options<O>, 'receipt'>,
    policy: Policy,
  ): Promise<Reply<O>> {
    const { connection, signal } = this.#holder;
    const all = { receipt: this.#receipt, signal, ...fields } as unknown as Options<O>;
    return connection.call(operation, all, policy);
  }

  async #send(parts: Part[]): Promise<PromiseSettledResult<unknown>[]> {
    const { connection, signal } = this.#holder;
    const receipt = this.#receipt;
    let policy: Policy;
    const persists: Policy['persists'] = (error, pause) =>
      receipt === this.#receipt && (policy ??= this.persistence()).persists(error, pause);
    for (const { fields } of parts) fields.receipt = receipt;
    const ends = await connection.callInOrder(parts, signal, { persists });
    for (const end of ends) {
      if (end.status === 'fulfilled') {
        if ((end.value as Written).cancelled) this.interrupt(cancelled(this.id));
      } else if (hasCode(end.reason, 'lease_lost')) {
        await this.#hasMovedOn(receipt, end.reason);
        break;
      }
    }
    return ends;
  }

  #onRefused({ operation, step }: Entry, error: unknown): void {
    const isOfTheLease = isVoid(error) || hasCode(error, 'unauthenticated');
    if (isOfTheLease || operation === 'writeOutput') this.#heed(error);
    else if (operation === 'submitChild') return;
    else if (hasCode(error, 'invalid_request', 'too_large')) this.failForGood(step, error);
    else this.failure ??= error as Error;
  }

  /** Whether this run is where a new one with that claim would be. */
  #knowsAllOf(item: Item): boolean {
    const { steps = [], moreSteps } = item as ClaimedTurn;
    const known = new Set(this.#recorded);
    for (const { name } of (this.#item as ClaimedTurn).steps ?? []) known.add(name);
    return (
      stageOf(item) === this.#stage && !moreSteps && steps.every(({ name }) => known.has(name))
    );
  }

  /** Whether there is another receipt than the one that met `error`. */
  async #hasMovedOn(receipt: string, error: unknown): Promise<boolean> {
    if (receipt === this.#receipt && hasCode(error, 'lease_lost')) {
      if (!this.#offer) await this.#holder.claimAnswered();
      this.#takeOffer();
    }
    return receipt !== this.#receipt;
  }

  #takeOffer(): void {
    if (!this.#offer) return;
    const { item, answer } = this.#offer;
    this.#offer = undefined;
    this.#receipt = item.receipt;
    this.#attempt = item.attempt;
    this.#item = item;
    this.#outbox?.sendAgain(item as ClaimedTurn);
    answer(true);
  }

  #heed(error: unknown): void {
    if (isVoid(error)) this.interrupt(error);
    else if (hasCode(error, 'unauthenticated')) this.#holder.onUnauthenticated(error);
    else if (!this.#holder.signal.aborted) this.#holder.report(error, this.id);
  }
}
