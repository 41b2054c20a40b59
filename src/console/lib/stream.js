// Server-sent events over fetch. EventSource cannot send a bearer token, hides the status of a
// refusal, and does not notice a connection that has gone silent.

import { ApiError, explain } from './api.js';
import { pauseSeconds, readFrames } from './library.js';
import { pause } from './timing.js';

/** @import {Api, Query} from './api.js' */
/** @import {Frame} from './library.js' */
/** @typedef {'connecting' | 'live' | 'reconnecting'} Connection */

/** Three missed heartbeats, at the server's default. */
const SILENCE_SECONDS = 45;

/**
 * @typedef {object} Stream
 * @property {string} route
 * @property {() => Query} query for each try
 * @property {{cursor?: string}} position the last id seen, which each frame moves on
 * @property {AbortSignal} signal
 * @property {(frame: Frame) => void} onFrame each one once, in order, before the position moves
 * @property {(state: Connection, refusal?: string) => void} onConnection after each try, with the
 *     server's reason if it refused
 */

/**
 * Reads one connection to its end.
 * @param {Api} api
 * @param {Stream} stream
 * @param {{failures: number}} progress
 * @returns {Promise<boolean>} whether it ended only because its lifetime was over
 */
async function readOnce(api, stream, progress) {
  const { route, query, position, signal, onFrame, onConnection } = stream;
  const connection = new AbortController();
  const drop = () => connection.abort();
  signal.addEventListener('abort', drop);
  addEventListener('offline', drop);
  try {
    const reply = await api.open('GET', route, {
      query: query(),
      headers: position.cursor ? { 'Last-Event-ID': position.cursor } : undefined,
      signal: connection.signal,
      silenceSeconds: SILENCE_SECONDS,
    });
    onConnection('live');
    for await (const frame of readFrames(reply.pieces())) {
      progress.failures = 0;
      if (frame.event === 'reconnect') return JSON.parse(frame.data).reason === 'lifetime';
      onFrame(frame);
      position.cursor = frame.id ?? position.cursor;
    }
    return false;
  } finally {
    signal.removeEventListener('abort', drop);
    removeEventListener('offline', drop);
    drop();
  }
}

/**
 * Reads a stream across reconnections, resuming after the last id seen, until the signal aborts.
 * @param {Api} api
 * @param {Stream} stream
 */
export async function readStream(api, stream) {
  const { signal, onConnection } = stream;
  const progress = { failures: 0 };
  onConnection('connecting');
  while (!signal.aborted) {
    let refusal;
    try {
      if (await readOnce(api, stream, progress)) continue;
    } catch (error) {
      if (error instanceof ApiError && error.status > 0) refusal = explain(error);
    }
    if (signal.aborted) return;
    onConnection('reconnecting', refusal);
    await pause(pauseSeconds(++progress.failures), signal);
  }
}
