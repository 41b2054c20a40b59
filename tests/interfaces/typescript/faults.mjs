// The behaviours under a network or a server that fails.

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

import { eventually, startStack } from '../../support/stack.mjs';
import { pauseSeconds } from './library.mjs';
import { chunksOf, collect, inScene, range, refused } from './scene.mjs';

/** A browser's way of making requests, and that of Node.js. */
const withEachTransport = (stack, run) =>
  Promise.all([{ fetch }, {}].map((options) => inScene(stack, (scene) => run(scene, options))));

export const lost_reply_doubles_nothing = ({ stack }) =>
  withEachTransport(stack, async ({ client, proxied, work, outcomes }, options) => {
    const [shaky, proxy] = await proxied(options);
    const toLose = new Set(['/messages', '/turns', '/output', '/resume', '/ack']);
    proxy.meddle = ({ path, body }) => ({
      lose: [...toLose].some(
        (end) => (path.endsWith(end) || body.includes(`${end}"`)) && toLose.delete(end),
      ),
    });
    const handler = (turn) => {
      if (!turn.resumed) turn.suspend();
      turn.write('once');
      turn.sendOnAck('task:log', 'acked');
    };
    work(handler, { by: shaky });

    const [sent, { id, duplicate }] = await Promise.all([
      shaky.send('task:log', 'sent'),
      shaky.submit('c', 0),
    ]);
    await client.wait(id, { suspensionAfter: 0 });
    const resumed = await shaky.resume(id);
    await eventually(() => assert.deepEqual(outcomes, ['suspended', 'completed']));

    assert.deepEqual(
      [sent.duplicate, duplicate, resumed.duplicate, toLose.size],
      [true, true, true, 0],
    );
    assert.equal((await collect(client.turns('c'))).length, 1);
    assert.deepEqual(chunksOf(await collect(client.output(id))), ['once']);
    assert.deepEqual(
      (await client.receive('task:log')).map(({ payload }) => payload),
      ['sent', 'acked'],
    );
  });

export async function retries_back_off({ proxied }) {
  const pauses = range(12).map((n) => range(50).map(() => pauseSeconds(n + 1)));
  assert.ok(pauses.flat().every((pause) => pause >= 0.5 && pause <= 10));
  assert.ok(Math.max(...pauses[0]) <= 1 && Math.min(...pauses[11]) >= 5);
  assert.ok(pauses.every((same) => new Set(same).size > 1));

  const [client, proxy] = await proxied();
  const busy = JSON.stringify({ error: 'rate_limited', message: 'slow down' });
  const replies = [
    { status: 429, headers: { 'Retry-After': '2' }, body: busy },
    { status: 502, body: '<html>' },
  ];
  proxy.meddle = () => replies.shift();
  await client.send('task:a', 0);
  const [first, second, third] = proxy.requests.map(({ at }) => at);
  assert.ok(second - first >= 1990 && third - second >= 990);

  // One that could make two tokens, one that is told not to retry, and one that is called off.
  const [hasty, down] = await proxied({ retrySeconds: 0 });
  proxy.meddle = down.meddle = () => ({ status: 503 });
  await refused(client.createSession(), 'unavailable');
  await refused(hasty.whoami(), 'unavailable');
  assert.deepEqual([proxy.requests.length, down.requests.length], [4, 1]);
  const signal = AbortSignal.timeout(50);
  await assert.rejects(client.result('turn-1', { signal }), { name: 'TimeoutError' });
}

export const streams_resume = ({ stack }) =>
  withEachTransport(stack, async ({ client, proxied, work }, options) => {
    const [shaky, proxy] = await proxied(options);
    const count = (part) => proxy.requests.filter(({ path }) => path.includes(part)).length;
    proxy.meddle = ({ path }) => (count(path.split('?')[0]) <= 2 ? { cutAfter: 501 } : undefined);
    const events = shaky.events({ types: 'message.sent', signal: AbortSignal.timeout(60_000) });
    assert.equal((await events.next()).value.type, 'system.ready');

    const chunks = range(60).map((n) => `😀 ${n}`);
    work((turn) => chunks.forEach(turn.write));
    const output = collect(shaky.output((await client.submit('c', 0)).id));
    const sent = await client.sendAll(range(20).map((payload) => ({ to: 'task:a', payload })));
    const seen = [];
    for await (const { id } of events) if (id && seen.push(id) === sent.length) break;

    assert.deepEqual(
      seen,
      sent.map(({ id }) => id),
    );
    assert.deepEqual(chunksOf(await output), chunks);
    assert.deepEqual([count('/output'), count('/events')], [3, 3]);
  });

export async function crash_loses_and_doubles_nothing() {
  const [PRODUCERS, CRASHES] = [8, 2];
  const stack = await startStack({ 'coordinator.max-retries': 100, 'mailbox.max-queued': 100_000 });
  const scene = async ({ proxied, work, outcomes }) => {
    const [client] = await proxied({ retrySeconds: 120 });
    const [{ admin }] = await proxied({ token: stack.admin.token });
    const handler = async ({ payload, memory = [], remember, write, sendOnAck }) => {
      for (const part of range(3)) await sleep(2, write([payload, part]));
      remember([...memory, payload]);
      sendOnAck('task:ledger', payload);
      return payload;
    };
    work(handler, { by: client, concurrency: PRODUCERS, leaseSeconds: 2 });

    let isOver = false;
    const produce = async (producer) => {
      const payloads = [];
      while (!isOver) {
        const payload = `${producer}.${payloads.length}`;
        const events = await collect(
          client.output((await client.submit(`c${producer}`, payload)).id),
        );
        assert.deepEqual(
          chunksOf(events),
          range(3).map((part) => [payload, part]),
        );
        assert.deepEqual(events.at(-1).data, { state: 'completed', result: payload });
        payloads.push(payload);
      }
      return payloads;
    };
    const produced = Promise.all(range(PRODUCERS).map(produce));
    for (let crash = 0; crash < CRASHES; crash++) {
      const target = outcomes.length + 3 * PRODUCERS;
      await eventually(() => assert.ok(outcomes.length >= target));
      stack.killServers();
      await stack.halt();
      await stack.start();
    }
    // The stack is this test's own, so it may also be frozen.
    await admin.freeze('a drill');
    assert.equal((await admin.thaw()).frozen, false);
    isOver = true;

    const all = await produced;
    for (const [producer, payloads] of all.entries()) {
      const turns = await collect(client.turns(`c${producer}`));
      assert.deepEqual(
        turns.map(({ result }) => result),
        payloads,
      );
      assert.deepEqual(
        (await client.conversation(`c${producer}`, { queue: 'default' })).memory,
        payloads,
      );
    }
    const ledger = await collect(client.messages({ address: 'task:ledger' }));
    assert.deepEqual(ledger.map(({ payload }) => payload).sort(), all.flat().sort());
  };
  await inScene(stack, scene).finally(() => stack.stop());
}
