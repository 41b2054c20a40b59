import { pause } from '../lib/timing.js';

/** A slow read is repeated less often: a page keeps the server busy a fifth of the time at most. */
const REST_FACTOR = 4;
const LONGEST_REST_MS = 30_000;

/**
 * Runs `task` now and then every `ms`, one run at a time, resting while the tab is hidden.
 * @param {number} ms
 * @param {AbortSignal} signal
 * @param {() => Promise<void>} task must not reject
 * @returns {() => void} asks for a run that starts after this call, without the wait
 */
export function poll(ms, signal, task) {
  let rest = new AbortController();
  const wake = () => rest.abort();
  signal.addEventListener('abort', wake);
  document.addEventListener('visibilitychange', wake, { signal });

  const loop = async () => {
    while (!signal.aborted) {
      rest = new AbortController();
      const began = performance.now();
      await task();
      const earned = Math.min(REST_FACTOR * (performance.now() - began), LONGEST_REST_MS);
      do await pause(Math.max(ms, earned) / 1000, rest.signal);
      while (document.hidden && !rest.signal.aborted);
    }
  };
  loop();
  return wake;
}
