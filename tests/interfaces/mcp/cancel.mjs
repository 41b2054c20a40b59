// notifications/cancelled, which may reach any worker while its call stays open on another.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { eventually } from '../../support/stack.mjs';
import { call, connect, raw, stack, trustingFetch, useStack } from './agents.mjs';

useStack({ 'pool.workers': 4, 'view.durable-poll-seconds': 86400 });

const untilParked = (agent, address) =>
  eventually(async () => assert.ok((await agent.get(`/v1/mailboxes/${address}`)).live));

async function tool(agent, id, name, args) {
  const params = { name, arguments: args };
  return (await raw(agent.token, { id, method: 'tools/call', params })).result.structuredContent;
}

async function cancel(agent, requestId) {
  const body = { id: undefined, method: 'notifications/cancelled', params: { requestId } };
  assert.equal((await raw(agent.token, body)).status, 202);
}

// The client for 2026-07-28 closes its request instead.
test('the receive after an aborted one gets the message', async () => {
  const all = await stack.workspace();
  let cancels = 0;
  const client = await connect(false, all.token, async (url, init) => {
    const reply = await trustingFetch(url, init);
    if (init.body?.includes('notifications/cancelled')) cancels++;
    return reply;
  });
  for (let round = 1; round <= 8; round++) {
    const address = `task:${round}`;
    const abort = new AbortController();
    const receive = { name: 'receive_messages', arguments: { address, waitSeconds: 49 } };
    const aborted = assert.rejects(client.callTool(receive, undefined, { signal: abort.signal }));
    await untilParked(all, address);
    abort.abort();
    await eventually(() => assert.equal(cancels, round));
    await call(client, 'send_message', { to: address, payload: round });
    const { messages } = await call(client, 'receive_messages', { address });
    assert.deepEqual(
      messages.map(({ payload, attempt }) => [payload, attempt]),
      [[round, 1]],
    );
    await aborted;
  }
});

test('a cancel ends only the wait that has its token and id, and no later one', async () => {
  const all = await stack.workspace();
  const other = await stack.token({ name: 'other', role: 'agent', workspace: all.workspace });
  const wait = (agent, id, address) =>
    tool(agent, id, 'receive_messages', { address, waitSeconds: 49 });
  const [meant, ...spared] = [wait(all, 'x', 'a'), wait(all, 'y', 'b'), wait(other, 'x', 'c')];
  for (const address of 'abc') await untilParked(all, address);
  await cancel(all, 'x');
  spared.push(wait(all, 'x', 'd'));
  await untilParked(all, 'd');
  for (const to of 'abcd') await all.post('/v1/messages', { to, payload: to });
  const { messages, hint } = await meant;
  assert.deepEqual(messages, []);
  assert.match(hint, /receive_messages again/);
  assert.deepEqual(
    (await Promise.all(spared)).map((reply) => reply.messages[0].payload),
    [...'bcd'],
  );
});

test('a cancelled ask returns without the answer that comes after', async () => {
  const all = await stack.workspace();
  const asking = tool(all, 7, 'ask', { to: 'a', payload: '?', waitSeconds: 49 });
  const [{ id }] = (await all.post('/v1/mailboxes/a/receive', { waitSeconds: 49 })).messages;
  let reply;
  asking.then((value) => (reply = value));
  // Nothing shows when its wait has begun, so the cancel is repeated.
  for (let tries = 0; tries < 1000 && !reply; tries++) await cancel(all, 7);
  await all.post(`/v1/messages/${id}/answer`, { payload: 1 });
  assert.deepEqual([(await asking).id, (await asking).answered], [id, false]);
});

test('a cancelled receive takes nothing even if its worker has not heard of the cancel', async (t) => {
  const all = await stack.workspace();
  stack.signal('sweeper', 'SIGSTOP');
  t.after(() => stack.signal('sweeper', 'SIGCONT'));
  const addresses = [...'abcdefgh'];
  const waits = addresses.map((address) =>
    tool(all, address, 'receive_messages', { address, waitSeconds: 3 }),
  );
  for (const address of addresses) await untilParked(all, address);
  for (const address of addresses) await cancel(all, address);
  for (const to of addresses) await all.post('/v1/messages', { to, payload: 1 });
  assert.deepEqual(
    (await Promise.all(waits)).flatMap((reply) => reply.messages),
    [],
  );
});
