// One turn or message while a worker holds it: its renewals, its output and its last verb.
//
// A lease that lapses may come straight back to the same worker, whose own claim then voids the
// receipt. The lease adopts the new receipt and goes on, so that good work is not thrown away.

import type { ClaimedTurn, Delivery } from './api.js';
import type { Connection, Options } from './connection.js';
import { ForeignReply, NoToken, type RestanteError, hasCode } from './errors.js';
import { stringifyExactly } from './json.js';
import { Output } from './output.js';
import type { Operation, Reply } from './request.js';
import type { Policy } from './retry.js';
import type { Encoded } from './values.js';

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

/** What a handler is given, beyond what all claims of the item have in common. */
const stageOf = (item: Item): string =>
  'resumed' in item ? stringifyExactly([item.resumed, item.checkpoint]) : '';

export class Lease {
  readonly id: string;
  readonly #holder: Holder;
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
  #output?: Output;

  constructor(holder: Holder, item: Item) {
    this.#holder = holder;
    this.id = item.id;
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

  abort(reason: Error): void {
    if (!this.isOpen) return;
    this.#abortReason = reason;
    this.#controller?.abort(reason);
  }

  interrupt(reason: Error): void {
    if (this.isOpen) this.interruption = reason;
    this.abort(reason);
  }

  write(chunk: Encoded): void {
    if (this.isOpen) (this.#output ??= new Output(this.#store.bind(this))).add(chunk);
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
      if (this.#phase === 'ended' || this.interruption || stageOf(item) !== this.#stage)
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

  /** Ends the lease, after the last of its output. */
  async settle<O extends LastVerb>(
    verb: O,
    fields: Omit<Options<O>, 'receipt'>,
  ): Promise<Reply<O>> {
    for (;;) {
      while (this.#output?.flushing) await this.#output.flushing;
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

  async #store(chunks: Encoded, offset: number): Promise<boolean> {
    const receipt = this.#receipt;
    const policy = this.persistence();
    const persists: Policy['persists'] = (error, pause) =>
      receipt === this.#receipt && !hasCode(error, 'disk_full') && policy.persists(error, pause);
    try {
      await this.#call('writeOutput', { chunks: chunks as never, offset }, { persists });
      return true;
    } catch (error) {
      if (!(await this.#hasMovedOn(receipt, error))) this.#heed(error);
      return false;
    }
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
    this.#output?.sendAgain();
    answer(true);
  }

  #heed(error: unknown): void {
    if (isVoid(error)) this.interrupt(error);
    else if (hasCode(error, 'unauthenticated')) this.#holder.onUnauthenticated(error);
    else if (!this.#holder.signal.aborted) this.#holder.report(error, this.id);
  }
}
