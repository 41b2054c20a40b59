// What a tool's result tells a model, and that any client can parse it.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { eventually } from '../../support/stack.mjs';
import { call, pair, raw, stack, useStack } from './agents.mjs';

useStack();

const receive = async (client, address) =>
  (await call(client, 'receive_messages', { address, max: 9 })).messages;

/** JSON.parse takes anything, so this has the limits of the parsers in Python, Rust and .NET. */
function assertPortable(value, depth = 1) {
  if (typeof value === 'string') assert.doesNotMatch(value, /\p{Surrogate}/u);
  if (typeof value === 'number') assert.ok(Number.isFinite(value));
  if (typeof value !== 'object' || value === null) return;
  assert.ok(depth <= 64);
  for (const part of Object.entries(value).flat()) assertPortable(part, depth + 1);
}

test('no payload, answer, result or error makes a reply that a parser refuses', async () => {
  const all = await stack.workspace();
  const tool = async (name, args) => {
    const { result } = await raw(all.token, {
      method: 'tools/call',
      params: { name, arguments: args },
    });
    assertPortable({ result });
    return result;
  };
  const post = async (path, body) => JSON.parse((await all.request('POST', path, body)).text);
  const nested = (levels, inner) => '['.repeat(levels) + inner + ']'.repeat(levels);
  for (const [payload, shown] of [
    ['"cut \\ud83d"', 'cut \ufffd'],
    [
      '{"\\uDE00" : ["\\\\ud83d", "\\ud83d\\ude00\\ud83d", "[", false]}',
      { '\ufffd': ['\\ud83d', '😀\ufffd', '[', false] },
    ],
    ['[1e999, -1E+400 , 1.5]', ['1e999', '-1E+400', 1.5]],
    ['9'.repeat(5000), '9'.repeat(5000)],
    [nested(128, '"\\ud83d"')],
  ]) {
    const { id } = await post('/v1/messages', `{"to":"a","kind":"question","payload":${payload}}`);
    const received = await tool('receive_messages', { address: 'a' });
    await post(`/v1/messages/${id}/answer`, `{"payload":${payload}}`);
    const turn = await post('/v1/conversations/c/turns', { payload: 1 });
    const [{ receipt }] = (await all.post('/v1/queues/default/claim')).turns;
    await post(`/v1/leases/${receipt}/ack`, `{"result":${payload}}`);
    for (const [{ content, structuredContent }, pick] of [
      [received, (value) => value.messages[0].payload],
      [await tool('get_answer', { id }), (value) => value.payload],
      [await tool('get_turn', { id: turn.id }), (value) => value.result],
    ]) {
      assert.ok(content[0].text.includes(payload));
      assert.equal(JSON.parse(content[0].text).hint, structuredContent.hint);
      assert.match(structuredContent.hint, /text content has it exactly/);
      if (shown) assert.deepEqual(pick(structuredContent), shown);
    }
  }
  const { id } = await all.post('/v1/conversations/c/turns', { payload: 1 });
  const [{ receipt }] = (await all.post('/v1/queues/default/claim')).turns;
  await all.post(`/v1/leases/${receipt}/fail`, { error: 'cut \ud83d', retry: false });
  assert.equal((await tool('get_turn', { id })).structuredContent.error, 'cut \ufffd');
  assert.equal((await tool('get_turn', { id: '\ud83d', '\ud83d': 1 })).isError, true);
});

test("an ack's result answers a question, once", async () => {
  const { planner, coder } = await pair(false);
  const question = { to: 'task:code', payload: '?', replyTo: 'task:plan' };
  const { id } = await call(planner, 'ask', question);
  const waiting = call(planner, 'get_answer', { id, waitSeconds: 30 });
  const [{ receipt }] = await receive(coder, 'task:code');
  for (let i = 0; i < 2; i++) {
    const acked = await call(coder, 'ack_message', { receipt, result: { branch: 'main' } });
    assert.equal(acked.state, 'handled');
    assert.match(acked.hint, /is its answer/);
  }
  const { payload, from } = await waiting;
  assert.deepEqual([payload, from], [{ branch: 'main' }, 'task:code']);
  assert.deepEqual(
    (await receive(planner, 'task:plan')).map(({ kind }) => kind),
    ['answer'],
  );
});

test('an ack says when it has not answered its question', async () => {
  const { all, planner, coder } = await pair(true);
  await all.put('/v1/teams/team:a', { members: ['task:code', 'task:plan'], fanout: 'all' });
  const { id } = await all.post('/v1/messages', { to: 'team:a', kind: 'question', payload: '?' });
  const [{ receipt }] = await receive(coder, 'task:code');
  const [late] = await receive(planner, 'task:plan');
  for (const result of ['', undefined])
    assert.match((await call(coder, 'ack_message', { receipt, result })).hint, /still waits/);
  const forged = receipt.slice(0, -1) + (receipt.endsWith('1') ? '2' : '1');
  await call(coder, 'ack_message', { receipt: forged, result: 'no' }, true);
  assert.equal((await all.get(`/v1/messages/${id}`)).gate, 'open');

  await call(coder, 'ack_message', { receipt, result: 'yes' });
  const { hint } = await call(planner, 'ack_message', { receipt: late.receipt, result: 'yes' });
  assert.match(hint, /not its answer/);
  assert.equal((await all.get(`/v1/messages/${id}/answer`)).from, 'task:code');
});

test('a refusal recommends a tool and not a route', async () => {
  const { all, coder } = await pair(true);
  const fields = { name: 'q', role: 'agent', workspace: all.workspace, queues: ['q'] };
  const params = { name: 'submit_turn', arguments: { conversationId: 'c', payload: 1 } };
  const { result } = await raw((await stack.token(fields)).token, { method: 'tools/call', params });
  assert.match(result.structuredContent.message, /queues; the tool whoami lists them$/);
  for (const [tool, args, words] of [
    ['receive_messages', { address: 'task:plan' }, /addresses; the tool whoami lists them$/],
    ['leave_team', { address: 'team:no', member: 'task:code' }, /; the tool join_team makes it$/],
  ])
    assert.match((await call(coder, tool, args, true)).message, words);
});

test('a repeated key says so when nothing will be delivered', async () => {
  const { all, planner, coder } = await pair(false);
  const bury = ({ receipt }) =>
    all.post(`/v1/leases/${receipt}/fail`, { error: 'no', retry: false });
  const dead = /Nothing will be delivered.* dead\..*new idempotencyKey/;
  const message = (idempotencyKey) => ({ to: 'task:code', payload: 1, idempotencyKey });
  for (const tool of ['send_message', 'ask']) {
    await call(planner, tool, message(tool));
    assert.doesNotMatch((await call(planner, tool, message(tool))).hint ?? '', /Nothing/);
    await bury((await receive(coder, 'task:code'))[0]);
    assert.match((await call(planner, tool, message(tool))).hint, dead);

    const brief = { ...message(`brief ${tool}`), ttlSeconds: 0.001 };
    await planner.callTool({ name: tool, arguments: brief });
    await eventually(async () => {
      const { structuredContent } = await planner.callTool({ name: tool, arguments: brief });
      assert.match(structuredContent.hint, /Nothing will be delivered.* expired\./);
    });
  }
  await call(coder, 'send_message', { to: 'task:plan', payload: 1 });
  const [{ receipt }] = await receive(planner, 'task:plan');
  const send = [message('new'), message('send_message')];
  assert.match((await call(planner, 'ack_message', { receipt, send })).hint, /^send\[1\]: Nothing/);

  const turn = { conversationId: 'c', payload: 1, idempotencyKey: 'k' };
  await call(planner, 'submit_turn', turn);
  await bury((await all.post('/v1/queues/default/claim')).turns[0]);
  assert.match((await call(planner, 'submit_turn', turn)).hint, dead);
});
