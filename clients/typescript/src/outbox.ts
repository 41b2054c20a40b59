// What a run adds to its turn: chunks, items, steps and children. They go to the server in the
// background and in order, one request at a time, each with all that has gathered.

import type { ClaimedTurn } from './api.js';
import { MOST_ENTRIES, loadOf } from './batcher.js';
import type { Part } from './connection.js';
import { ForeignReply, RestanteError, hasCode } from './errors.js';
import type { Host } from './transport.js';
import { listOf } from './values.js';

/** More than a call has beside its values. */
const ENVELOPE_CHARACTERS = 1000;

/** A chunk, or an item of the transcript. */
export interface Write {
  operation: 'writeOutput' | 'appendTranscript';
  json: string;
  step?: string;
  summary?: true;
}

/** Records or withdraws a step, or submits a child. */
export interface Verb {
  operation: 'recordStep' | 'submitChild';
  fields: Record<string, unknown>;
  characters: number;
  step: string;
  /** A withdrawal has none. */
  settle?: (end: PromiseSettledResult<unknown>) => void;
  isSettled?: boolean;
}

export type Entry = Write | Verb;
type Counts = Record<Write['operation'], number>;

export interface Courier {
  host: Host;
  /** Never throws. */
  send: (parts: Part[]) => Promise<PromiseSettledResult<unknown>[]>;
  onRefused: (entry: Entry, error: unknown) => void;
}

const sizeOf = (entry: Entry): number =>
  ENVELOPE_CHARACTERS + ('json' in entry ? entry.json.length : entry.characters);

const keptIn = ({ written }: ClaimedTurn): Counts => ({
  writeOutput: written?.chunks ?? 0,
  appendTranscript: written?.items ?? 0,
});

const canJoin = (first: Entry, next: Entry): boolean =>
  'json' in first &&
  'json' in next &&
  first.operation === next.operation &&
  first.step === next.step &&
  !first.summary &&
  !next.summary;

/** A turn goes on without its output, and a child that must wait holds up nothing behind it. */
const IS_FINAL: Partial<Record<Entry['operation'], Part['isFinal']>> = {
  writeOutput: (error) => hasCode(error, 'disk_full'),
  submitChild: (error) => error instanceof RestanteError && !(error instanceof ForeignReply),
};

export class Outbox {
  readonly #courier: Courier;
  /** Those that are stored stay too, for `sendAgain`. The server's limits bound them. */
  #entries: Entry[] = [];
  #sent = 0;
  /** How many from outside steps the claim had kept. */
  #kept: Counts;
  #offsets: Counts;
  /** A reader must not be given output with a hole in it, so a refusal ends the output. */
  #isMuted = false;
  #isCut = false;
  #isDue = false;
  #flushing?: Promise<void>;

  constructor(courier: Courier, turn: ClaimedTurn) {
    this.#courier = courier;
    this.#kept = keptIn(turn);
    this.#offsets = keptIn(turn);
  }

  add(entry: Entry): void {
    if (this.#isCut && entry.operation === 'writeOutput') return;
    this.#entries.push(entry);
    if ('fields' in entry) return void this.flush();
    if (this.#isDue || this.#flushing) return;
    // The step that wrote it may be about to end, and then its record goes in the same request.
    this.#isDue = true;
    this.#courier.host.soon(() => ((this.#isDue = false), void this.flush()));
  }

  /** Gives nothing if all that can be stored has been. */
  flush(): Promise<void> | undefined {
    if (this.#sent < this.#entries.length) this.#flushing ??= this.#flush();
    return this.#flushing;
  }

  /** The run goes on under a new claim, which has taken back some of what was stored. */
  sendAgain(turn: ClaimedTurn): void {
    const finished = new Set(turn.steps?.map(({ name }) => name));
    const [before, kept] = [this.#kept, keptIn(turn)];
    this.#entries = this.#entries.filter((entry) => {
      if ('fields' in entry) return !entry.isSettled;
      if (entry.step !== undefined) return !finished.has(entry.step);
      return before[entry.operation]++ >= kept[entry.operation];
    });
    [this.#kept, this.#offsets] = [kept, { ...kept }];
    [this.#sent, this.#isMuted] = [0, false];
    void this.flush();
  }

  async #flush(): Promise<void> {
    await Promise.resolve(); // The steps that end with this one go with it.
    while (this.#sent < this.#entries.length) {
      const entries = this.#entries;
      const load = entries.slice(this.#sent, this.#sent + MOST_ENTRIES);
      load.length = loadOf(load, sizeOf);
      const calls = this.#callsOf(load);
      const ends = calls.length > 0 ? await this.#courier.send(this.#partsOf(calls)) : [];
      if (entries !== this.#entries) continue;
      this.#sent += load.length;
      ends.forEach((end, index) => this.#settle(calls[index]!, end));
    }
    this.#flushing = undefined;
  }

  #callsOf(load: Entry[]): Entry[][] {
    const calls: Entry[][] = [];
    for (const entry of load) {
      if (this.#isMuted && entry.operation === 'writeOutput') continue;
      const last = calls.at(-1);
      if (last && canJoin(last[0]!, entry)) last.push(entry);
      else calls.push([entry]);
    }
    return calls;
  }

  #partsOf(calls: Entry[][]): Part[] {
    const offsets = { ...this.#offsets };
    return calls.map((call) => {
      const first = call[0]!;
      const isFinal = IS_FINAL[first.operation];
      if ('fields' in first) return { operation: first.operation, fields: first.fields, isFinal };
      const { operation, step, summary } = first;
      const values = listOf((call as Write[]).map(({ json }) => json));
      const offset = offsets[operation];
      offsets[operation] += call.length;
      const fields =
        operation === 'writeOutput'
          ? { chunks: values, offset, step }
          : { items: values, offset, step, summary };
      return { operation, fields, isFinal };
    });
  }

  #settle(call: Entry[], end: PromiseSettledResult<unknown>): void {
    const first = call[0]!;
    const isOutput = first.operation === 'writeOutput';
    if (end.status === 'rejected') {
      if (!(isOutput && this.#isMuted)) this.#courier.onRefused(first, end.reason);
      if (isOutput) this.#isMuted = this.#isCut = true;
    } else if ('json' in first) this.#offsets[first.operation] += call.length;
    if ('fields' in first && first.settle) {
      first.isSettled = true;
      first.settle(end);
    }
  }
}
