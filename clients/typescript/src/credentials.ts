import { NoToken } from './errors.js';
import { abortable, afterSilence } from './timing.js';
import type { Host } from './transport.js';

export type TokenSource = string | (() => string | Promise<string>);

export function checkToken(text: string): string {
  const token = text.trim();
  if (!/^[!-~]*$/.test(token))
    throw new TypeError('the token holds a space, a line break or a character that no token has');
  return token;
}

/** A client's token, and the way to another. A page that has the cookie has neither. */
export class Credentials {
  token?: string;
  readonly #source?: Exclude<TokenSource, string>;
  readonly #url: string;
  readonly #host: Host;
  #asking?: Promise<void>;

  constructor(source: TokenSource | undefined, url: string, host: Host) {
    if (typeof source === 'function') this.#source = source;
    else if (source) this.token = checkToken(source);
    this.#url = url;
    this.#host = host;
  }

  get isBearer(): boolean {
    return Boolean(this.token || this.#source);
  }

  /**
   * Whether there is now a token other than `refused`. Those who ask together share one answer, and
   * each waits up to its own `seconds` for it.
   */
  async replace(
    refused: string | undefined,
    seconds: number,
    signal?: AbortSignal,
  ): Promise<boolean> {
    if (!this.#source || this.token !== refused) return this.token !== refused;
    const asking = (this.#asking = (this.#host.sharesWork && this.#asking) || this.#ask());
    let heard!: () => void;
    const late = new Promise((_, reject) => {
      const cause = `its function has not returned in ${seconds} s`;
      heard = afterSilence(seconds, () => reject(new NoToken(this.#url, cause)));
    });
    try {
      await abortable(Promise.race([asking, late]), signal);
    } finally {
      heard();
      if (this.#asking === asking) this.#asking = undefined;
    }
    return this.token !== refused;
  }

  async #ask(): Promise<void> {
    let given: unknown;
    try {
      given = await this.#source!();
    } catch (error) {
      throw new NoToken(this.#url, error);
    }
    try {
      if (typeof given !== 'string' || !given.trim())
        throw new TypeError(`its function gave ${given === '' ? 'an empty string' : typeof given}`);
      this.token = checkToken(given);
    } catch (error) {
      throw new NoToken(this.#url, error, true);
    }
  }
}
