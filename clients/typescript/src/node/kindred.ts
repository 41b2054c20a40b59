// Bun and Deno take a package's entry for Node.js, but their `node:https` stalls a stream or ignores
// an abort. Their `fetch` does neither, and reads HTTPS_PROXY itself.

import { type Transport, fetchTransport } from '../transport.js';

/** Bun's idle connections cannot be closed, but it keeps none for longer than this. */
const BUN_IDLE_MS = 300_000;

declare const Deno: { createHttpClient(options: { caCerts?: string[] }): { close(): void } };

export function bunTransport(url: string, ca?: string): Transport {
  let silentAt = -Infinity;
  const tls = ca ? { tls: { ca } } : {};
  const keepalive = (): boolean => performance.now() - silentAt > BUN_IDLE_MS;
  return fetchTransport(
    url,
    (to, init) => fetch(to, { ...init, ...tls, keepalive: keepalive() }),
    () => (silentAt = performance.now()),
  );
}

export function denoTransport(url: string, ca?: string): Transport {
  const options = { caCerts: ca ? [ca] : [] };
  let pool = { client: Deno.createHttpClient(options) };
  function replacePool(): void {
    pool.client.close(); // The requests that it has begun go on.
    pool = { client: Deno.createHttpClient(options) };
  }
  return fetchTransport(url, (to, init) => fetch(to, { ...init, ...pool }), replacePool);
}
