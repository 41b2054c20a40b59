/**
 * Resolves after `ms`, or as soon as `signal` aborts.
 * @param {number} ms
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export function sleep(ms, signal) {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, signal.aborted ? 0 : ms);
    signal.addEventListener('abort', wake);
  });
}

/**
 * How long to wait before the next try: 0.5 s doubling to 10 s, less up to a quarter for jitter.
 * @param {number} failures in a row, from 1
 */
export const backoff = (failures) =>
  Math.min(10_000, 500 * 2 ** (failures - 1)) * (1 - Math.random() / 4);

/**
 * Returns a function that runs `task` after `ms`, once however often it is called meanwhile.
 * @param {number} ms
 * @param {() => void} task
 */
export function coalesce(ms, task) {
  let pending = false;
  return () => {
    if (pending) return;
    pending = true;
    setTimeout(() => {
      pending = false;
      task();
    }, ms);
  };
}
