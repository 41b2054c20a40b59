// Makes what a handler writes between its steps appear once, however often it is run.
//
// The claim has a hash of each such write that the server has kept, and a write that matches one is
// dropped. While the run only retraces recorded steps, one after another, a write that matches none
// is held. If a recorded step follows, it was another wording of what an earlier run wrote there, as
// with a timestamp, and is dropped too. If anything else follows, it is new.

import type { Kept } from './api.js';
import { hash32 } from './hash.js';
import type { Write } from './outbox.js';

function countEach(hashes: number[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const hash of hashes) counts.set(hash, (counts.get(hash) ?? 0) + 1);
  return counts;
}

/** The steps that `name` may have been inside. */
const outersOf = (name: string): string[] =>
  [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));

export class Repeats {
  readonly #send: (write: Write) => void;
  readonly #kept: Record<Write['operation'], Map<number, number>>;
  /** The recorded steps that are still to be retraced. */
  readonly #ahead = new Set<string>();
  /** Those that an earlier run left unrecorded, for an ask or a call inside them. */
  readonly #unfinished = new Set<string>();
  readonly #reworded = new Set<Write['operation']>();
  #held: Write[] = [];

  constructor(kept: Kept, recorded: string[], send: (write: Write) => void) {
    this.#send = send;
    this.#kept = {
      writeOutput: countEach(kept.chunkHashes),
      appendTranscript: countEach(kept.itemHashes),
    };
    // An ask inside a step that was recorded later is never reached again.
    for (const name of recorded.toReversed()) {
      const outers = outersOf(name);
      if (outers.some((outer) => this.#ahead.has(outer))) continue;
      this.#ahead.add(name);
      for (const outer of outers) this.#unfinished.add(outer);
    }
  }

  get isRetracing(): boolean {
    return this.#ahead.size > 0;
  }

  write(write: Write): void {
    const kept = this.#kept[write.operation];
    if (kept.size === 0) return this.#send(write);
    const hash = hash32(write.json);
    const count = kept.get(hash);
    if (count === 1) kept.delete(hash);
    else if (count) kept.set(hash, count - 1);
    else if (this.isRetracing) this.#held.push(write);
    else this.#send(write);
  }

  onStep(name: string, isRecorded: boolean): void {
    if (!this.isRetracing) return;
    if (!isRecorded && !this.#unfinished.has(name)) return this.stopRetracing();
    for (const { operation } of this.#held) this.#reworded.add(operation);
    this.#held = [];
    this.#ahead.delete(name);
    if (!this.isRetracing) for (const operation of this.#reworded) this.#kept[operation].clear();
  }

  stopRetracing(): void {
    this.#ahead.clear();
    for (const write of this.#held) this.#send(write);
    this.#held = [];
  }
}
