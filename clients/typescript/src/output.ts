// A run's chunks, which go to the server in the background and in order.

import { MOST_ENTRIES, loadOf } from './batcher.js';
import { type Encoded, listOf } from './values.js';

/** Stores chunks after the first `offset`. It gives false if they were refused, and never throws. */
export type Store = (chunks: Encoded, offset: number) => Promise<boolean>;

export class Output {
  readonly #store: Store;
  /** Those that are stored stay too, for `sendAgain`. The server takes at most 8 MiB of them. */
  readonly #chunks: string[] = [];
  #progress = { stored: 0, wasRefused: false };
  /** A reader must not be given output with a hole in it, so a refusal ends the output. */
  #isCut = false;
  /** Until all that can be stored has been. */
  flushing?: Promise<void>;

  constructor(store: Store) {
    this.#store = store;
  }

  add({ json }: Encoded): void {
    if (this.#isCut) return;
    this.#chunks.push(json);
    this.flushing ??= this.#flush();
  }

  /** A new claim of the turn has dropped what was stored. */
  sendAgain(): void {
    this.#progress = { stored: 0, wasRefused: false };
    this.flushing ??= this.#flush();
  }

  async #flush(): Promise<void> {
    await Promise.resolve(); // The chunks that are written with this one go with it.
    while (this.#progress.stored < this.#chunks.length && !this.#progress.wasRefused) {
      const progress = this.#progress;
      const load = this.#chunks.slice(progress.stored, progress.stored + MOST_ENTRIES);
      load.length = loadOf(load, (json) => json.length);
      if (await this.#store(listOf(load), progress.stored)) progress.stored += load.length;
      else progress.wasRefused = true;
    }
    this.#isCut ||= this.#progress.wasRefused;
    this.flushing = undefined;
  }
}
