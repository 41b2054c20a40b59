// All that differs from one platform to another, and how it is done on any that has `fetch`.

import { ConnectionError, Silence } from './errors.js';
import { afterSilence, onAbort } from './timing.js';

export interface HttpRequest {
  method: string;
  /** With its query, and percent-encoded. */
  path: string;
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
  /** The request fails with a Silence if nothing arrives for this long. */
  silenceSeconds: number;
}

/** Exactly one of `text` and `pieces` must be used. */
export interface HttpReply {
  status: number;
  /** By its name in lower case. */
  header(name: string): string | undefined;
  text(): Promise<string>;
  pieces(): AsyncIterable<string>;
}

/** Fails with the signal's reason, or else with a ConnectionError. So does reading the reply. */
export type Transport = (request: HttpRequest) => Promise<HttpReply>;

/** Carries a value along the code that a task runs, as an AsyncLocalStorage does. */
export interface Scope {
  getStore(): unknown;
  run<Given, Result>(store: unknown, task: (given: Given) => Result, given: Given): Result;
}

export interface Host {
  /** Runs `task` once the code that is running now has made its calls. It uses no timer. */
  soon: (task: () => void) => void;
  /** A call may wait for what another began. Cloudflare's workerd ends a request that does so. */
  sharesWork: boolean;
  scope?: Scope;
}

/** A page and its workers have a `location`. An unknown host is taken to be like workerd. */
export const PORTABLE: Host = {
  soon: (task) => queueMicrotask(task),
  get sharesWork() {
    return 'location' in globalThis;
  },
};

/** Node.js and Bun say it in a code, and Deno in words. */
const UNTRUSTED = /CERT|UNABLE_TO_VERIFY|invalid peer certificate/;

export function explain(url: string, error: unknown): ConnectionError {
  if (error instanceof ConnectionError) return error;
  const { code, message } = Object(error) as { code?: unknown; message?: string };
  if (!UNTRUSTED.test(typeof code === 'string' ? code : (message ?? '')))
    return new ConnectionError(url, error);
  const untrusted = new ConnectionError(url, error, true);
  untrusted.message += '; name its certificate in caFile or RESTANTE_CA_FILE';
  return untrusted;
}

async function* piecesOf(
  response: Response,
  guard: <T>(step: Promise<T>) => Promise<T>,
  close: () => void,
): AsyncGenerator<string> {
  try {
    const reader = response.body?.getReader();
    const decoder = new TextDecoder();
    while (reader) {
      const { done, value } = await guard(reader.read());
      if (done) return;
      yield decoder.decode(value, { stream: true });
    }
  } finally {
    close();
  }
}

/** `onSilence` should see to it that the next request is made on a new connection. */
export function fetchTransport(
  url: string,
  fetch: (url: string, init: RequestInit) => Promise<Response>,
  onSilence?: () => void,
): Transport {
  return async ({ path, signal, silenceSeconds, ...init }) => {
    signal?.throwIfAborted();
    const controller = new AbortController();
    const forget = signal && onAbort(signal, () => controller.abort());
    const close = (): void => (forget?.(), controller.abort());
    let silence: Silence | undefined;

    async function guard<T>(step: Promise<T>): Promise<T> {
      const heard = afterSilence(silenceSeconds, () => {
        silence = new Silence(url, silenceSeconds);
        close();
        onSilence?.();
      });
      try {
        return await step;
      } catch (error) {
        close();
        throw signal?.aborted ? signal.reason : (silence ?? explain(url, error));
      } finally {
        heard();
      }
    }

    const response = await guard(fetch(url + path, { ...init, signal: controller.signal }));
    const pieces = (): AsyncIterable<string> => piecesOf(response, guard, close);
    return {
      status: response.status,
      header: (name) => response.headers.get(name) ?? undefined,
      pieces,
      async text() {
        let text = '';
        for await (const piece of pieces()) text += piece;
        return text;
      },
    };
  };
}
