// turns.mjs SECONDS DIR PORT PASSWORD STEPS LIBRARY: one trial of `typescript`, or of a module in
// peers/, against the server that runs in DIR. Prints one line of JSON.
//
// A library's open({handle, onCompleted, concurrency, dir, port, password}) starts its worker, which
// calls handle(payload, step). step(name, work) runs `work` and records its result durably. It gives:
//   submit(conversation, payload)  resolves once the turn is durable
//   ask(conversation, payload)     the same, and then its result, by the fastest way that it has
//   countCompleted()               by the server's own account
//   stop()

import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';

const [PRODUCERS, HANDLERS, CONVERSATIONS] = [64, 64, 1000];
const PAYLOAD = 'x'.repeat(254); // 256 bytes as JSON
const [WARM_UP_SECONDS, WARM_UP_TURNS] = [1, 3000]; // V8 optimizes by counts of calls

const [seconds, dir, port, password, steps, name] = process.argv.slice(2);
// With steps, submits would outrun the handlers several times over.
const mostOpen = steps > 0 ? CONVERSATIONS : Infinity;

async function openRestante({ handle, onCompleted, concurrency }) {
  const { Restante } = await import('../interfaces/typescript/library.mjs');
  const client = new Restante({ dir });
  const run = (turn) => handle(turn.payload, (step, work) => turn.step(step, work));
  const worker = client.work('default', run, {
    concurrency,
    onOutcome: (outcome) => outcome === 'completed' && onCompleted(),
  });
  return {
    submit: (conversation, payload) => client.submit(conversation, payload),
    ask: async (conversation, payload) =>
      client.result((await client.submit(conversation, payload)).id),
    countCompleted: async () => (await client.admin.status()).totalProcessed,
    stop: () => worker.stop(),
  };
}

let [submitted, completed] = [0, 0];
let onDrained;
const open = name === 'typescript' ? openRestante : (await import(`./peers/${name}.mjs`)).open;
const library = await open({
  async handle(payload, step) {
    assert.equal(payload, PAYLOAD);
    for (let i = 0; i < steps; i++) assert.equal(await step(`step-${i}`, async () => i), i);
    return 'done';
  },
  onCompleted: () => ++completed === submitted && onDrained?.(),
  concurrency: steps > 0 ? mostOpen : HANDLERS, // Restate and DBOS run all that are open
  dir,
  port: Number(port),
  password,
});
const nextConversation = () => `chat-${submitted++ % CONVERSATIONS}`;

/** Submits for that long, and is timed until the last of those turns has completed. */
async function measureRate(duration) {
  const [began, before, cpuBefore] = [performance.now(), completed, process.cpuUsage()];
  const produce = async () => {
    while (performance.now() - began < duration * 1000)
      await (submitted - completed < mostOpen
        ? library.submit(nextConversation(), PAYLOAD)
        : setTimeout(20));
  };
  await Promise.all(Array.from({ length: PRODUCERS }, produce));
  if (completed < submitted) await new Promise((resolve) => (onDrained = resolve));
  const { user, system } = process.cpuUsage(cpuBefore);
  return {
    turnsPerSecond: ((completed - before) * 1000) / (performance.now() - began),
    cpuMicros: (user + system) / (completed - before),
  };
}

async function measureLatency(duration) {
  const times = [];
  for (const end = performance.now() + duration * 1000; performance.now() < end;) {
    const began = performance.now();
    assert.equal(await library.ask(nextConversation(), PAYLOAD), 'done');
    times.push(performance.now() - began);
  }
  return { latencyMs: times.sort((a, b) => a - b)[times.length >> 1] };
}

do await measureRate(WARM_UP_SECONDS);
while (completed < WARM_UP_TURNS);
const rate = await measureRate(seconds);
await measureLatency(WARM_UP_SECONDS);
const latency = await measureLatency(seconds);
assert.equal(await library.countCompleted(), submitted);
await library.stop();
console.log(JSON.stringify({ ...rate, ...latency }));
