// What each behaviour's test is given: a workspace of its own, and what it starts there is stopped.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

import { eventually } from '../../support/stack.mjs';
import { CODE, Restante } from './library.mjs';
import { startProxy, startRelay } from './proxy.mjs';

export const range = (count) => Array.from({ length: count }, (_, index) => index);

export const aborted = (signal) => signal.aborted || once(signal, 'abort');

export async function collect(iterable) {
  const all = [];
  for await (const each of iterable) all.push(each);
  return all;
}

/** A promise with its `open` function. */
export function gate() {
  let open;
  return Object.assign(new Promise((resolve) => (open = resolve)), { open });
}

/** What a reader is left with once it has obeyed the resets. */
export function chunksOf(events) {
  const chunks = [];
  for (const { type, data } of events) {
    if (type === 'chunk') chunks.push(data);
    if (type === 'reset') chunks.length = data.keep;
  }
  return chunks;
}

export const refused = (promise, code) => assert.rejects(promise, { name: 'RestanteError', code });

export const run = async (client, payload = 0, options = {}) =>
  client.result((await client.submit('c', payload, options)).id);

export const becomes = (list, expected) => eventually(() => assert.deepEqual(list, expected));

export function clientWith(environment, options) {
  const saved = process.env;
  process.env = environment;
  try {
    return new Restante(options);
  } finally {
    process.env = saved;
  }
}

/** Runs `source` in a process of its own, with a `client`. `lines` grows with what it prints. */
function startProgram(stack, source, environment) {
  const folder = mkdtempSync(join(stack.dir, 'program-'));
  writeFileSync(join(folder, 'restante.mjs'), CODE);
  const head =
    "import * as restante from './restante.mjs'; const client = new restante.Restante();";
  writeFileSync(join(folder, 'main.mjs'), head + source);
  const env = { RESTANTE_URL: stack.url, RESTANTE_CA_FILE: stack.caFile, ...environment };
  const child = spawn(process.execPath, ['main.mjs'], {
    cwd: folder,
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const lines = [];
  createInterface(child.stdout).on('line', (line) => lines.push(line));
  return { lines, child, exited: once(child, 'close'), close: () => child.kill('SIGKILL') };
}

export async function inScene(stack, test) {
  const agent = await stack.workspace();
  const workers = [];
  const toClose = [];
  const closing = (thing) => (toClose.push(thing), thing);
  const connect = (options) =>
    new Restante({ url: stack.url, token: agent.token, caFile: stack.caFile, ...options });
  const client = connect();
  const errors = [];
  const outcomes = [];
  const start =
    (method) =>
    (name, handler, { by = client, ...options } = {}) => {
      const onError = (error) => errors.push(error);
      const onOutcome = (outcome) => outcomes.push(outcome);
      workers.push(by[method](name, handler, { onError, onOutcome, ...options }));
      return workers.at(-1);
    };
  try {
    await test({
      stack,
      agent,
      client,
      connect,
      errors,
      outcomes,
      admin: connect({ token: stack.admin.token }).admin,
      work: (handler, options) => start('work')('default', handler, options),
      workMailbox: start('workMailbox'),
      async proxied(options) {
        const proxy = closing(await startProxy(stack));
        return [connect({ url: proxy.url, ...options }), proxy];
      },
      async relayed(options) {
        const relay = closing(await startRelay(stack));
        return [connect({ url: relay.url, ...options }), relay];
      },
      program: (source, environment) =>
        closing(startProgram(stack, source, { RESTANTE_TOKEN: agent.token, ...environment })),
      closing,
    });
  } finally {
    await Promise.allSettled(workers.map((worker) => worker.stop({ graceSeconds: 0 })));
    for (const thing of toClose) thing.close();
  }
}
