// What the specification requires on the wire, where the official client would hide it.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';

import { findDamage } from '../../release/compat/release.mjs';
import { eventually, startStack } from '../../support/stack.mjs';
import { QUEUE, connect, message, newAgent } from './scene.mjs';

const CARD = '/.well-known/agent-card.json';
const VERSION = { 'A2A-Version': '1.0' };
const AT_ONCE = { returnImmediately: true };
const PAGE = 'https://app.example.com';

let stack;
before(async () => {
  stack = await startStack({
    'a2a.default-agent': 'front',
    'http.allowed-origins': PAGE,
    'client.max-turns': 2,
  });
});
after(() => stack.stop());

async function call(caller, method, path, body, headers = VERSION) {
  const reply = await caller.request(method, path, body, headers);
  return { ...reply, json: JSON.parse(reply.text) };
}

const rpc = (agent, method, params, headers) =>
  call(agent.owner, 'POST', agent.path, { jsonrpc: '2.0', id: 'é1', method, params }, headers);

const post = (agent, sent, caller = agent.owner) =>
  call(caller, 'POST', `${agent.path}/message:send`, { message: sent, configuration: AT_ONCE });

/** Both bindings must refuse it, in their own forms. `route` is "VERB /path". */
async function assertRefused(
  agent,
  [method, route, params, headers],
  [code, status, reason],
  cause,
) {
  const info = {
    '@type': 'type.googleapis.com/google.rpc.ErrorInfo',
    reason,
    domain: 'a2a-protocol.org',
  };
  const what = `${method} ${JSON.stringify(params)}`;
  const { json } = await rpc(agent, method, params, headers);
  assert.deepEqual(
    [json.jsonrpc, json.id, json.error?.code, json.error?.data],
    ['2.0', 'é1', code, [info]],
    what,
  );
  const [verb, path] = route.split(' ');
  const query = new URLSearchParams(params);
  query.delete('id');
  const reply = await (verb === 'POST'
    ? call(agent.owner, verb, agent.path + path, params, headers)
    : call(agent.owner, verb, `${agent.path}${path}?${query}`, undefined, headers));
  assert.deepEqual(
    [reply.status, reply.json.error.code, reply.json.error.details],
    [status, status, [info]],
    what,
  );
  for (const { error } of [json, reply.json]) assert.match(error.message, cause, what);
}

const INVALID = [-32602, 400, 'INVALID_PARAMS'];

test('a card is private until it is made public, and can be cached', async () => {
  const agent = await newAgent(stack);
  const get = (caller, path = agent.path, headers = {}) =>
    caller.request('GET', path + CARD, undefined, headers);
  const stranger = stack.caller();
  const [hidden, missing] = [await get(stranger), await get(stranger, '/a2a/nowhere/none')];
  assert.deepEqual(
    [hidden.status, hidden.headers['www-authenticate'], hidden.text],
    [401, 'Bearer', missing.text],
  );

  const first = await get(agent.owner);
  const url = stack.url + agent.path;
  assert.equal(first.headers['cache-control'], 'private, max-age=300');
  assert.deepEqual(JSON.parse(first.text), {
    name: QUEUE,
    description: QUEUE,
    version: '1.0.0',
    supportedInterfaces: [
      { url, protocolBinding: 'JSONRPC', protocolVersion: '1.0' },
      { url, protocolBinding: 'HTTP+JSON', protocolVersion: '1.0' },
    ],
    capabilities: { streaming: true, pushNotifications: false, extendedAgentCard: false },
    securitySchemes: { bearer: { httpAuthSecurityScheme: { scheme: 'Bearer' } } },
    securityRequirements: [{ schemes: { bearer: { list: [] } } }],
    defaultInputModes: ['text/plain', 'application/json'],
    defaultOutputModes: ['text/plain', 'application/json'],
    skills: [{ id: QUEUE, name: QUEUE, description: QUEUE, tags: [QUEUE] }],
  });
  const held = { 'If-None-Match': first.headers.etag };
  assert.equal((await get(agent.owner, agent.path, held)).status, 304);

  const description = 'Books "trips"\n<b>anywhere</b>';
  await agent.owner.put(`/v1/queues/${QUEUE}/card`, { description, public: true });
  const second = await get(stranger, agent.path, held);
  assert.deepEqual(
    [second.status, second.headers['cache-control'], JSON.parse(second.text).description],
    [200, 'public, max-age=300', description],
  );
  assert.equal((await post(agent, message('Hi'), stranger)).status, 401);
  assert.equal((await agent.owner.get(`/v1/queues/${QUEUE}`)).a2aUrl, agent.url);

  await agent.owner.delete(`/v1/queues/${QUEUE}/card`);
  assert.equal((await get(agent.owner)).status, 404);
  assert.equal((await post(agent, message('Hi'))).status, 404);
  assert.equal((await agent.owner.get(`/v1/queues/${QUEUE}`)).a2aUrl, undefined);
});

test('a card that has not changed since its Last-Modified is not sent again', async () => {
  const agent = await newAgent(stack, { name: 'First' });
  const get = (headers) =>
    agent.owner.request('GET', `${agent.path}/.well-known/agent-card.json`, undefined, headers);
  const put = (name) => agent.owner.put(`/v1/queues/${QUEUE}/card`, { name });
  const held = async () => {
    const { headers } = await get();
    assert.ok(Date.parse(headers['last-modified']) <= Date.now());
    return { 'If-Modified-Since': headers['last-modified'] };
  };
  const early = await held();
  await put('Second'); // most likely in the same second
  assert.equal((await get(early)).status, 200);

  await eventually(async () => assert.equal((await get(await held())).status, 304));
  const current = await held();
  await put('Second');
  assert.equal((await get(current)).status, 304);
  assert.equal((await get({ ...current, 'If-None-Match': '"another"' })).status, 200);
  assert.equal((await get({ 'If-Modified-Since': 'yesterday' })).status, 200);
  await put('Third');
  assert.equal(JSON.parse((await get(current)).text).name, 'Third');
});

test("the default agent is found from the site's own URL", async () => {
  await stack.agent.put('/v1/queues/front/card', { name: 'Front desk', public: true });
  const client = await connect(stack.caller(), stack.url, 'JSONRPC');
  const { name, supportedInterfaces } = await client.getAgentCard();
  assert.deepEqual(
    [name, supportedInterfaces[0].url],
    ['Front desk', `${stack.url}/a2a/default/front`],
  );
});

test('a bad card is refused, and leaves the last one', async () => {
  const agent = await newAgent(stack, { name: 'First' });
  const path = `/v1/queues/${QUEUE}/card`;
  const many = Array.from({ length: 20 }, (_, i) => ({
    id: `s${i}`,
    description: 'x'.repeat(8000),
  }));
  for (const [card, cause] of [
    [{ skills: [{ id: 'a' }, { id: 'a' }] }, /400.*two have the id/],
    [{ skills: [{ name: 'a' }] }, /400.*id/],
    [{ public: 'perhaps' }, /400.*public/],
    [{ skills: many }, /413.*limit/],
  ])
    await assert.rejects(agent.owner.put(path, card), cause);
  assert.equal((await agent.owner.get(path)).name, 'First');
});

test('a bad message gets the error of the specification, and makes no task', async () => {
  const agent = await newAgent(stack);
  for (const [change, cause] of [
    [{ messageId: undefined }, /messageId/],
    [{ messageId: '' }, /messageId/],
    [{ role: undefined }, /role/],
    [{ role: 'ROLE_AGENT' }, /ROLE_USER/],
    [{ role: 'user' }, /ROLE_USER/],
    [{ parts: undefined }, /parts/],
    [{ parts: [] }, /parts/],
    [{ parts: 'Hi' }, /parts/],
    [{ parts: ['Hi'] }, /part/],
    [{ parts: [{}] }, /exactly one/],
    [{ parts: [{ text: 'a', data: 1 }] }, /exactly one/],
    [{ parts: [{ text: 1 }] }, /strings/],
    [{ parts: [{ raw: 'not base64!' }] }, /base64/],
    [{ metadata: [] }, /metadata/],
    [{ referenceTaskIds: [1] }, /referenceTaskIds/],
    [{ contextId: '../x' }, /contextId/],
    [{ contextId: 7 }, /contextId/],
  ]) {
    for (const [method, route] of [
      ['SendMessage', 'POST /message:send'],
      ['SendStreamingMessage', 'POST /message:stream'],
    ])
      await assertRefused(
        agent,
        [method, route, { message: message('Hi', change) }],
        INVALID,
        cause,
      );
  }
  await assertRefused(agent, ['SendMessage', 'POST /message:send', {}], INVALID, /message/);
  const huge = await post(agent, message('x'.repeat(1 << 20)));
  assert.deepEqual([huge.status, huge.json.error.status], [413, 'INVALID_ARGUMENT']);
  assert.deepEqual((await agent.owner.get('/v1/conversations')).conversations, []);
});

test('a bad filter is named', async () => {
  const agent = await newAgent(stack);
  for (const filter of [
    { pageSize: 0 },
    { pageSize: 101 },
    { pageToken: 'first' },
    { status: 'working' },
    { historyLength: -1 },
    { statusTimestampAfter: 'yesterday' },
    { statusTimestampAfter: '2025-02-30T25:00:00Z' },
    { includeArtifacts: 'perhaps' },
  ])
    await assertRefused(
      agent,
      ['ListTasks', 'GET /tasks', filter],
      INVALID,
      new RegExp(Object.keys(filter)[0]),
    );
  assert.deepEqual((await rpc(agent, 'ListTasks')).json.result, {
    tasks: [],
    nextPageToken: '',
    pageSize: 50,
    totalSize: 0,
  });
});

test('what the card does not declare gets its own error', async () => {
  const agent = await newAgent(stack);
  const taskId = (await post(agent, message('Hi'))).json.task.id;
  const configs = `/tasks/${taskId}/pushNotificationConfigs`;
  const config = { url: 'https://example.com/hook' };
  for (const attempt of [
    ['CreateTaskPushNotificationConfig', `POST ${configs}`, { taskId, ...config }],
    ['ListTaskPushNotificationConfigs', `GET ${configs}`, { taskId }],
    ['GetTaskPushNotificationConfig', `GET ${configs}/1`, { taskId }],
    ['DeleteTaskPushNotificationConfig', `DELETE ${configs}/1`, { taskId }],
    [
      'SendMessage',
      'POST /message:send',
      { message: message('Hi'), configuration: { taskPushNotificationConfig: config } },
    ],
  ])
    await assertRefused(agent, attempt, [-32003, 400, 'PUSH_NOTIFICATION_NOT_SUPPORTED'], /push/);
  await assertRefused(
    agent,
    ['GetExtendedAgentCard', 'GET /extendedAgentCard', {}],
    [-32004, 400, 'UNSUPPORTED_OPERATION'],
    /extended/,
  );
  await assertRefused(
    agent,
    ['message/send', 'POST /v1/message:send', {}],
    [-32601, 404, 'METHOD_NOT_FOUND'],
    /A2A 1.0/,
  );
  for (const id of ['turn-999999', 'msg-1', 'x'.repeat(600), 'día'])
    await assertRefused(
      agent,
      ['GetTask', `GET /tasks/${encodeURIComponent(id)}`, { id }],
      [-32001, 404, 'TASK_NOT_FOUND'],
      /no task/,
    );
  assert.equal((await rpc(agent, 'ListTasks')).json.result.totalSize, 1);
});

test('only version 1.0 is spoken, whatever its patch number', async () => {
  const agent = await newAgent(stack);
  for (const headers of [
    {},
    ...['0.3', '1.1', '1.01', '2.0'].map((each) => ({ 'A2A-Version': each })),
  ])
    await assertRefused(
      agent,
      ['ListTasks', 'GET /tasks', {}, headers],
      [-32009, 400, 'VERSION_NOT_SUPPORTED'],
      /A2A-Version: 1.0/,
    );
  assert.ok((await rpc(agent, 'ListTasks', {}, { 'a2a-version': '1.0.1' })).json.result);
  assert.equal(
    (await call(agent.owner, 'GET', `${agent.path}/tasks?A2A-Version=1.0`, undefined, {})).status,
    200,
  );
});

test("a broken envelope gets JSON-RPC's own errors", async () => {
  const agent = await newAgent(stack);
  for (const [body, id, code] of [
    ['{"jsonrpc":', null, -32700],
    ['', null, -32700],
    ['[]', null, -32600],
    ['{"jsonrpc":"1.0","id":4,"method":"ListTasks"}', 4, -32600],
    ['{"jsonrpc":"2.0","id":{},"method":"ListTasks"}', null, -32600],
    ['{"jsonrpc":"2.0","id":5,"method":"GetTask","params":[1]}', 5, -32602],
  ]) {
    const { json } = await call(agent.owner, 'POST', agent.url.slice(stack.url.length), body);
    assert.deepEqual([json.id, json.error.code], [id, code], body);
  }
  const wrong = await call(agent.owner, 'GET', `${agent.path}/message:send`);
  assert.deepEqual([wrong.status, wrong.headers.allow], [405, 'POST']);
});

test("ProtoJSON's other spellings, a BOM and unknown fields give the same task", async () => {
  const agent = await newAgent(stack);
  const body = JSON.stringify(
    {
      message: {
        message_id: 'm',
        context_id: 'c',
        task_id: '',
        role: 1,
        parts: [{ text: 'Hi', future: 1 }],
        metadata: null,
      },
      configuration: { return_immediately: true, history_length: '1' },
      future: true,
    },
    null,
    2,
  );
  const type = { ...VERSION, 'Content-Type': 'application/a2a+json' };
  const reply = await call(
    agent.owner,
    'POST',
    `${agent.path}/message:send`,
    `\ufeff${body.replaceAll('\n', '\r\n')}`,
    type,
  );
  assert.equal(reply.headers['content-type'], 'application/a2a+json');
  assert.equal(reply.json.task.history[0].messageId, 'm');
  const again = await post(agent, message('Hi', { messageId: 'm', contextId: 'c' }));
  assert.equal(again.headers['content-type'], 'application/json');
  assert.deepEqual(again.json, reply.json);
});

test("an outside party's caps, a freeze and another origin's page are met in A2A's terms", async () => {
  const agent = await newAgent(stack);
  const party = await agent.party();
  for (const expected of [200, 200, 429])
    assert.equal((await post(agent, message('Hi'), party)).status, expected);

  await stack.admin.put('/administration/freeze', { frozen: true });
  const frozen = await post(agent, message('Hi'));
  const listed = await rpc(agent, 'ListTasks');
  await stack.admin.put('/administration/freeze', { frozen: false });
  assert.deepEqual(
    [frozen.status, frozen.json.error.status, frozen.headers['retry-after']],
    [503, 'UNAVAILABLE', '1'],
  );
  assert.equal(listed.json.result.totalSize, 2);

  const { headers } = await party.request('OPTIONS', agent.path, undefined, { Origin: PAGE });
  assert.equal(headers['access-control-allow-origin'], PAGE);
  assert.match(headers['access-control-allow-headers'], /A2A-Version/);
});

test('a token for exact conversations has just those as its contexts', async () => {
  const agent = await newAgent(stack);
  const holder = async (...conversations) =>
    stack.caller((await agent.owner.post('/v1/tokens', { queue: QUEUE, conversations })).token);
  const [one, two] = [await holder('a'), await holder('a', 'b')];
  assert.equal((await post(agent, message('Hi'), one)).json.task.contextId, 'a');
  assert.match((await post(agent, message('Hi'), two)).json.error.message, /contextId is required/);
  assert.equal((await post(agent, message('Hi', { contextId: 'c' }), two)).status, 403);
  await post(agent, message('Hi', { contextId: 'b' }), two);
  for (const [caller, contexts] of [
    [one, ['a']],
    [two, ['b', 'a']],
  ]) {
    const { json } = await call(caller, 'GET', `${agent.path}/tasks`);
    assert.deepEqual(
      json.tasks.map((task) => task.contextId),
      contexts,
    );
  }
});

test("deleting a conversation erases its tasks' messages, and the workspace gets its bytes back", async () => {
  const agent = await newAgent(stack);
  const bytes = async () =>
    (await stack.admin.get('/administration/workspaces')).workspaces.find(
      ({ name }) => name === agent.owner.workspace,
    ).bytes;
  const metadata = { secret: 's'.repeat(100_000) };
  const { id } = (await post(agent, message('secret', { contextId: 'c', metadata }))).json.task;
  await (await agent.claim()).suspend({ prompt: 'Which secret?', forClient: true });
  assert.ok((await bytes()) > 100_000);
  await agent.owner.delete('/v1/conversations/c');
  const { json } = await rpc(agent, 'GetTask', { id });
  assert.equal(json.result.status.state, 'TASK_STATE_CANCELED');
  assert.doesNotMatch(JSON.stringify(json), /secret/);
  assert.ok((await bytes()) < 10_000);
  await stack.admin.delete(`/administration/workspaces/${agent.owner.workspace}`);
  assert.equal(findDamage(stack), '');
});
