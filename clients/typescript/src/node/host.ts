import { AsyncLocalStorage } from 'node:async_hooks';

import type { Host } from '../transport.js';

export const HOST: Host = {
  // A tick that is asked for by a microtask runs when every promise has run its course.
  soon: (task) => queueMicrotask(() => process.nextTick(task)),
  sharesWork: true,
  scope: new AsyncLocalStorage(),
};
