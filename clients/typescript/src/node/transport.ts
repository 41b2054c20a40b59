// Node's `fetch` cannot be given a certificate to trust, and takes several times the CPU.

import http from 'node:http';
import https from 'node:https';
import { createSecureContext } from 'node:tls';
import { urlToHttpOptions } from 'node:url';

import { Silence } from '../errors.js';
import { afterSilence, onAbort } from '../timing.js';
import { type HttpReply, type Transport, explain } from '../transport.js';
import { TunnelAgent, type Tunnelled } from './proxy.js';

/** Less than nginx keeps an idle connection, so that the client is the one to close it. */
const IDLE_MS = 60_000;

/** One request, from when it is made until its reply has been read. */
interface Exchange {
  /** Begins a wait for the next bytes, and ends any earlier one. */
  listen(): void;
  heard(): void;
  failure(error: unknown): unknown;
}

function readText(reply: http.IncomingMessage, exchange: Exchange): Promise<string> {
  return new Promise((resolve, reject) => {
    const parts: Buffer[] = [];
    reply.on('data', (part: Buffer) => (parts.push(part), reply.complete || exchange.listen()));
    reply.on('end', () => resolve(Buffer.concat(parts).toString()));
    reply.on('error', (error) => reject(exchange.failure(error)));
  });
}

/** A reader that is slow to ask for the next piece is not a silence. */
async function* readPieces(
  reply: http.IncomingMessage,
  exchange: Exchange,
): AsyncGenerator<string> {
  try {
    for await (const piece of reply.setEncoding('utf8')) {
      exchange.heard();
      yield piece as string;
      exchange.listen();
    }
  } catch (error) {
    throw exchange.failure(error);
  } finally {
    exchange.heard();
  }
}

export function nodeTransport(url: string, ca?: string, proxy?: URL): Transport {
  const { protocol, hostname, port, path: root } = urlToHttpOptions(new URL(url));
  const base = root === '/' ? '' : root;
  const scheme = protocol === 'https:' ? https : http;
  const secureContext = ca ? createSecureContext({ ca }) : undefined;
  const pooling = { keepAlive: true, timeout: IDLE_MS, secureContext };
  const agent = proxy ? new TunnelAgent(proxy, pooling) : new scheme.Agent(pooling);

  /** What silenced one connection, such as a NAT that forgot it, has likely silenced the rest. */
  function dropIdleConnections(): void {
    for (const socket of Object.values(agent.freeSockets).flat()) socket?.destroy();
  }

  return ({ method, path, headers, body, signal, silenceSeconds }) =>
    new Promise<HttpReply>((resolve, reject) => {
      signal?.throwIfAborted();
      const tunnel: Tunnelled['tunnel'] = {};
      const target = { agent, hostname, port, method, path: base + path, headers, tunnel };
      const request = scheme.request(target);
      const end = (): void => void (tunnel.request?.destroy(), request.destroy());
      let silence: Silence | undefined;
      let stopListening: (() => void) | undefined;
      let isClosed = false;

      function giveUp(): void {
        silence = new Silence(url, silenceSeconds);
        end();
        dropIdleConnections();
      }
      const exchange: Exchange = {
        listen() {
          stopListening?.();
          if (!isClosed) stopListening = afterSilence(silenceSeconds, giveUp);
        },
        heard: () => stopListening?.(),
        failure: (error): unknown =>
          signal?.aborted ? signal.reason : (silence ?? explain(url, error)),
      };

      const forget = signal && onAbort(signal, end);
      request.on('close', () => {
        isClosed = true;
        exchange.heard();
        forget?.();
      });
      request.on('error', (error) => reject(exchange.failure(error)));
      request.on('response', (reply) => {
        exchange.listen();
        resolve({
          status: reply.statusCode ?? 0,
          header: (name) => reply.headers[name]?.toString(),
          text: () => readText(reply, exchange),
          pieces: () => readPieces(reply, exchange),
        });
      });
      exchange.listen();
      request.end(body);
    });
}
