// Steps through many crashes, and a transcript through many turns. Each has a stack of its own.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { eventually, startStack } from '../../support/stack.mjs';
import { chunksOf, inScene, range } from './scene.mjs';
import { stepsOf } from './stage.mjs';

const TURNS = Number(process.env.CRASH_TURNS ?? 100);
/** A multiple of 100, from 300. */
const EXCHANGES = Number(process.env.EXCHANGES ?? 400);

/** Each run of a step prints a line, and its time is the step's result. */
const WORKER = `
  const { writeSync } = await import('node:fs');
  const handler = async (turn) => {
    const step = (name) => turn.step(name, async ({ key }) => {
      const at = performance.timeOrigin + performance.now();
      writeSync(1, JSON.stringify({ id: turn.id, name, key, at }) + '\\n');
      turn.write(name + '1');
      await new Promise((end) => setTimeout(end, Math.random() * 100));
      turn.write(name + '2');
      return at;
    });
    turn.write('start');
    for (const name of 'ab') await step(name);
    await Promise.all([...'xyz'].map(step));
    turn.write('asking');
    turn.write((await turn.ask('approve', { prompt: 'Go?' })).payload);
    for (const name of 'cd') await step(name);
    await turn.sleep('nap', 0.05);
    for (const name of 'efg') await step(name);
    turn.write('end');
  };
  client.work('default', handler, { concurrency: 40, leaseSeconds: 2, onError() {} });`;

const UNDISTURBED =
  'start a1 a2 b1 b2 x1 x2 y1 y2 z1 z2 asking yes c1 c2 d1 d2 e1 e2 f1 f2 g1 g2 end';

/** Only the order among the three steps that run side by side is chance. */
function textOf(events) {
  const chunks = chunksOf(events);
  const together = chunks.slice(5, 11).sort((one, other) => one[0].localeCompare(other[0]));
  return chunks.toSpliced(5, 6, ...together).join(' ');
}

/** Answers the ask, and hangs up at random. */
async function read(client, id) {
  const events = [];
  while (events.at(-1)?.type !== 'end') {
    for await (const event of client.output(id, { after: events.at(-1)?.id })) {
      events.push(event);
      if (event.type === 'suspended' && event.data.prompt)
        await client.resume(id, 'yes', { idempotencyKey: id });
      if (randomInt(16) === 0) break;
    }
  }
  return events;
}

export async function steps_come_through_crashes() {
  const stack = await startStack({
    'coordinator.max-retries': 100,
    'coordinator.retry-backoff-seconds': 0,
  });
  async function scene({ program, connect }) {
    const client = connect({ retrySeconds: 120 });
    const { port } = new URL(stack.url);
    const all = [];
    const start = () => (all.push(program(WORKER)), all.at(-1));
    const workers = [start(), start()];
    const turns = [];
    let left = TURNS;
    async function converse(conversation) {
      while (left-- > 0) {
        const { id } = await client.submit(`c${conversation}`, 0);
        turns.push({ id, events: await read(client, id) });
      }
    }
    async function strike() {
      const begun = () => all.reduce((sum, { lines }) => sum + lines.length, 0);
      for (const blow of range(8)) {
        const due = (blow + Math.random()) * TURNS;
        await eventually(() => assert.ok(begun() > due));
        if (blow % 4 === 1) {
          stack.killServers();
          await stack.halt();
          await stack.start(port);
        } else {
          // The one that next begins a step dies in the middle of it.
          const speaking = workers.map(({ child }, n) => once(child.stdout, 'data').then(() => n));
          const victim = await Promise.race(speaking);
          await sleep(20);
          workers.splice(victim, 1, start())[0].close();
        }
      }
    }
    await Promise.all([strike(), ...range(Math.ceil(TURNS / 4)).map(converse)]);
    for (const worker of workers) worker.close();
    await Promise.all(all.map(({ exited }) => exited));

    const runs = all.flatMap(({ lines }) => lines.map((line) => JSON.parse(line)));
    const recorded = new Map();
    for (const { id, events } of turns) {
      assert.deepEqual([textOf(events), events.at(-1).data.state], [UNDISTURBED, 'completed'], id);
      recorded.set(id, await stepsOf(client, id));
    }
    for (const { id, name, at } of runs)
      assert.ok(at <= recorded.get(id)[name], `${name} of ${id} ran after the run that stands`);
    const distinct = (valueOf) => new Set(runs.map(valueOf)).size;
    assert.equal(
      distinct(({ key }) => key),
      10 * TURNS,
    );
    assert.equal(
      distinct(({ id, name, key }) => [id, name, key].join()),
      10 * TURNS,
    );
    const resets = turns.flatMap(({ events }) => events).filter(({ type }) => type === 'reset');
    console.log(`${runs.length - 10 * TURNS} steps were cut short, with ${resets.length} resets`);
    assert.ok(runs.length > 10 * TURNS && resets.length > 0, 'no crash met a step');
  }
  await inScene(stack, scene).finally(() => stack.stop());
}

/** With the stack halted, so that SQLite's log has been written back. */
function bytesStored({ dir, storeUrl }) {
  const query = 'SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables';
  if (storeUrl) return Number(execFileSync('psql', ['-XAt', '-c', query, storeUrl]));
  const files = readdirSync(dir, { recursive: true }).filter((name) => /\.db(-wal)?$/.test(name));
  assert.notDeepEqual(files, []);
  return files.reduce((sum, name) => sum + statSync(join(dir, name)).size, 0);
}

export async function long_conversation_costs_what_a_short_one_does() {
  const stack = await startStack();
  let text = 0;
  async function handler({ payload, step, append, transcript }) {
    // Random, so that no store can compress it.
    const exchange = randomBytes(9000).toString('base64');
    await step('model', () => append(exchange));
    text += exchange.length;
    if (payload % 100 !== 0) return undefined;
    const { length } = await transcript();
    append('in short', { summary: true });
    return length;
  }
  async function scene({ client, connect, proxied, work }) {
    /** Runs those turns, and gives what the last cost a worker that ran it alone. */
    async function costOf(first, last) {
      const worker = work(handler);
      for (let from = first; from < last; from += 99) {
        const numbers = range(Math.min(99, last - from)).map((n) => from + n);
        const turns = await Promise.all(numbers.map((number) => client.submit('c', number)));
        await client.result(turns.at(-1).id);
      }
      await worker.stop();
      const cost = { requests: 0, bytes: 0 };
      async function metered(url, init) {
        const reply = await fetch(url, init);
        if (url.includes('/v1/events')) return reply;
        const body = await reply.text();
        // How a claim that finds nothing travels, and whether a renewal is due, is chance.
        if (/\/(transcript|steps|ack)\b/.test(url + init.body)) cost.requests++;
        cost.bytes += body.length + (init.body?.length ?? 0);
        return new Response(body || null, reply);
      }
      const { id } = await client.submit('c', last);
      const alone = work(handler, {
        by: connect({ url: (await proxied())[1].url, fetch: metered }),
      });
      const items = await client.result(id);
      await alone.stop();
      return { items, ...cost };
    }
    const [early, late] = [await costOf(1, 200), await costOf(201, EXCHANGES)];
    console.log('the 200th turn:', early, `the ${EXCHANGES}th:`, late);
    assert.deepEqual([early.items, late.items, late.requests], [100, 100, early.requests]);
    assert.ok(late.bytes < 1.01 * early.bytes);
  }
  try {
    await inScene(stack, scene);
    await stack.halt();
    const stored = bytesStored(stack);
    console.log(`the store has ${stored} bytes for ${text} of text`);
    assert.ok(stored < 2 * text);
  } finally {
    await stack.stop();
  }
}
