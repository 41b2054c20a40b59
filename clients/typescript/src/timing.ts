// Waits that can be called off, and that leave no timer or listener behind.

/** A longer timer fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const LOOK_MS = 50;
const MOST_LOOKS = 4;

export const toMs = (seconds: number): number => Math.min(seconds * 1000, LONGEST_TIMER_MS);

const listeners = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Calls `listener` when `signal` aborts, which it has not yet, and returns the way to call that
 * off. A signal gets one listener in all: Node.js warns of more than ten, and is slow to add each.
 */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  let all = listeners.get(signal);
  if (!all) {
    listeners.set(signal, (all = new Set()));
    signal.addEventListener('abort', callListeners);
  }
  all.add(listener);
  return () => {
    if (!all.delete(listener) || all.size > 0) return;
    listeners.delete(signal);
    signal.removeEventListener('abort', callListeners);
  };
}

function callListeners({ target }: Event): void {
  for (const listener of listeners.get(target as AbortSignal) ?? []) listener();
}

/** Settles as `promise` does, or rejects as soon as `signal` aborts. */
export function abortable<T>(promise: Promise<T>, signal?: AbortSignal): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    const forget = signal.aborted ? abort() : onAbort(signal, abort);
    promise.then(
      (value) => (forget?.(), resolve(value)),
      (error) => (forget?.(), reject(error)),
    );
  });
}

/** Waits for `promise`, but for no more than `seconds`. */
export async function within(seconds: number, promise: Promise<unknown>): Promise<void> {
  let timer;
  try {
    await Promise.race([promise, new Promise((end) => (timer = setTimeout(end, toMs(seconds))))]);
  } finally {
    clearTimeout(timer);
  }
}

export async function sleep(seconds: number, signal?: AbortSignal): Promise<void> {
  let timer;
  try {
    await abortable(new Promise((end) => (timer = setTimeout(end, toMs(seconds)))), signal);
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Calls `giveUp` after `seconds`, and returns the way to call that off. When the event loop has
 * been blocked, timers run before what has arrived is read, so it looks again, a few times if
 * the loop stays busy.
 */
export function afterSilence(seconds: number, giveUp: () => void): () => void {
  let looks = 0;
  function lookAgain(): void {
    const began = Date.now();
    const wasBlocked = (): boolean => Date.now() - began > 2 * LOOK_MS && ++looks < MOST_LOOKS;
    timer = setTimeout(() => (wasBlocked() ? lookAgain() : giveUp()), LOOK_MS);
  }
  let timer = setTimeout(lookAgain, toMs(seconds));
  return () => clearTimeout(timer);
}
