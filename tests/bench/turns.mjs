// turns.mjs SECONDS DIR PORT PASSWORD LIBRARY: one trial of `typescript` or `bullmq` against the
// server that runs in DIR. Prints one line of JSON.

import assert from 'node:assert/strict';

const [PRODUCERS, HANDLERS, CONVERSATIONS] = [64, 64, 1000];
const PAYLOAD = 'x'.repeat(254); // 256 bytes as JSON
const WARM_UP_SECONDS = 1;

function handle(payload) {
  assert.equal(payload, PAYLOAD);
  return 'done';
}

async function typescript(onCompleted, dir) {
  const { Restante } = await import('../typescript/library.mjs');
  const client = new Restante({ dir });
  const worker = client.work('default', (turn) => handle(turn.payload), {
    concurrency: HANDLERS,
    onOutcome: (outcome) => outcome === 'completed' && onCompleted(),
  });
  return {
    submit: (conversation) => client.submit(conversation, PAYLOAD),
    result: (turn) => client.result(turn.id),
    countCompleted: async () => (await client.admin.status()).totalProcessed,
    stop: () => worker.stop(),
  };
}

/** BullMQ has no order within a conversation, so there the conversation is only the job's name. */
async function bullmq(onCompleted, dir, port, password) {
  const { Queue, QueueEvents, Worker } = await import('bullmq');
  const connection = { host: '127.0.0.1', port: Number(port), password };
  const queue = new Queue('default', { connection });
  const worker = new Worker('default', async (job) => handle(job.data), {
    connection,
    concurrency: HANDLERS,
  }).on('completed', onCompleted);
  // Opened late, so that the rate does not pay for it. It starts from just before then, since it
  // would otherwise miss a job that ends while it connects.
  let events;
  const listen = () =>
    (events ??= new QueueEvents('default', { connection, lastEventId: `${Date.now() - 1}-0` }));
  return {
    submit: (conversation) => queue.add(conversation, PAYLOAD),
    result: (job) => job.waitUntilFinished(listen()),
    countCompleted: () => queue.getCompletedCount(),
    stop: () => Promise.all([worker, queue, events].map((each) => each.close())),
  };
}

const [seconds, ...where] = process.argv.slice(2);
const name = where.pop();
let [submitted, completed] = [0, 0];
let onDrained;
const system = await { typescript, bullmq }[name](
  () => ++completed === submitted && onDrained?.(),
  ...where,
);
const submit = () => system.submit(`chat-${submitted++ % CONVERSATIONS}`);

/** Submits for that long, and is timed until the last of those turns has completed. */
async function measureRate(duration) {
  const [began, before, cpuBefore] = [performance.now(), completed, process.cpuUsage()];
  const produce = async () => {
    while (performance.now() - began < duration * 1000) await submit();
  };
  await Promise.all(Array.from({ length: PRODUCERS }, produce));
  if (completed < submitted) await new Promise((resolve) => (onDrained = resolve));
  const { user, system: kernel } = process.cpuUsage(cpuBefore);
  return {
    turnsPerSecond: ((completed - before) * 1000) / (performance.now() - began),
    cpuMicros: (user + kernel) / (completed - before),
  };
}

async function measureLatency(duration) {
  const times = [];
  for (const end = performance.now() + duration * 1000; performance.now() < end;) {
    const began = performance.now();
    assert.equal(await system.result(await submit()), 'done');
    times.push(performance.now() - began);
  }
  return { latencyMs: times.sort((a, b) => a - b)[times.length >> 1] };
}

await measureRate(WARM_UP_SECONDS);
const rate = await measureRate(seconds);
await measureLatency(WARM_UP_SECONDS);
const latency = await measureLatency(seconds);
assert.equal(await system.countCompleted(), submitted);
await system.stop();
console.log(JSON.stringify({ ...rate, ...latency }));
