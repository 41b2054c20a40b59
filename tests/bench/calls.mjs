// calls.mjs COUNT DIR PROGRAM: times lists, output, suspensions, A2A and erasure, with COUNT of each
// thing in the server that runs in DIR. Prints `figure LABEL: MICROSECONDS` for each.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { text } from 'node:stream/consumers';

import { Restante } from '../interfaces/typescript/library.mjs';

const [count, dir, program] = [Number(process.argv[2]), ...process.argv.slice(3)];
const PAYLOAD = 'x'.repeat(254);
const [AT_ONCE, CHUNKS_IN_A_WRITE, REPEATS] = [50, 100, 21];

const read = (name) => readFileSync(`${dir}/${name}`, 'utf8').trim();
const [url, token] = [read('url'), read('agent.token')];
const agent = new Agent({ ca: read('tls.crt'), keepAlive: true });
const client = new Restante({ dir });

async function rest(method, path, { body, as = token } = {}) {
  const headers = { Authorization: `Bearer ${as}`, 'A2A-Version': '1.0' };
  const sent = request(url + path, { method, headers, agent }).end(JSON.stringify(body));
  const [reply] = await once(sent, 'response');
  const content = await text(reply);
  assert.ok(reply.statusCode < 300, `${method} ${path}: ${content}`);
  return content;
}

const asAdmin = async (method, path, body) =>
  JSON.parse(await rest(method, `/administration/${path}`, { body, as: read('admin.token') }));
const run = (file, ...words) => execFileSync(file, words, { maxBuffer: Infinity }).toString();
const cli = (...words) => run(program, ...words, '--dir', dir);
const print = (label, time) => console.log(`figure ${label}: ${time}`);

async function each(call) {
  const results = [];
  while (results.length < count) {
    const calls = Array.from({ length: AT_ONCE }, (_, i) => call(results.length + i));
    results.push(...(await Promise.all(calls)));
  }
  return results;
}

async function lengthOf(items) {
  let length = 0;
  while (!(await items.next()).done) length++;
  return length;
}

async function micros(work) {
  const began = performance.now();
  await work();
  return (performance.now() - began) * 1000;
}

/** `work` gives the number of things that it dealt with. */
async function timeEach(label, work, things = count) {
  print(label, (await micros(async () => assert.equal(await work(), things, label))) / things);
}

async function timeCall(label, path, options) {
  const times = [];
  while (times.length < REPEATS) times.push(await micros(() => rest('GET', path, options)));
  print(label, times.sort((a, b) => a - b)[REPEATS >> 1]);
}

/** Without the interpreter's start. */
function timeEachInPython(label, items, things = count) {
  const script = `import restante, time
client = restante.Client(dir=${JSON.stringify(dir)})
client.whoami()
began = time.perf_counter()
assert sum(1 for _ in client.${items}) == ${things}
print((time.perf_counter() - began) * 1e6 / ${things})`;
  print(label, Number(run('/usr/bin/python3', '-c', script)));
}

async function timeLists() {
  await each(() => client.send('task:busy', PAYLOAD));
  await each(() => client.submit('long', PAYLOAD, { queue: 'long' }));
  await each((i) => client.submit(`chat-${i}`, PAYLOAD, { queue: `queue-${i}` }));
  const narrow = await asAdmin('POST', 'tokens', { name: 'one', role: 'agent', queues: ['z'] });
  await rest('POST', '/v1/conversations/z/turns', { body: { payload: 1, queue: 'z' } });
  await timeCall('A page of 100 messages', '/v1/messages?address=task:busy&order=newest');
  await timeCall('A page of 100 conversations', '/v1/conversations');
  await timeCall('A page of 100 queues', '/v1/queues');
  await timeCall('The queues of a token that has one', '/v1/queues', { as: narrow.token });
  await timeEach('Each turn of a list, in TypeScript', () => lengthOf(client.turns('long')));
  timeEachInPython('Each turn of a list, in Python', 'turns("long")');
  await timeEach(
    'Each turn of a list, in the CLI',
    () => JSON.parse(cli('turns', 'long', '--json')).turns.length,
  );
}

async function timeOutput() {
  const [{ id, receipt }] = await client.claim('long');
  const [chunks, all] = [Array(CHUNKS_IN_A_WRITE).fill('word '), 10 * count];
  const write = async () => {
    let reply;
    do reply = await client.call('writeOutput', { receipt, chunks });
    while (reply.count < all);
    return reply.count;
  };
  await timeEach('Each chunk written, 100 to a call', write, all);
  await client.ack(receipt);
  const words = (output) => output.split('word').length - 1;
  const path = `/v1/turns/${id}/output`;
  await timeEach('Each chunk read, by REST', async () => words(await rest('GET', path)), all);
  await timeEach('Each chunk read, in TypeScript', () => lengthOf(client.output(id)), all + 1);
  timeEachInPython('Each chunk read, in Python', `output("${id}")`, all + 1);
  await timeEach('Each chunk read, in the CLI', () => words(cli('follow', id)), all);
}

async function timeSuspensions() {
  await each((i) => client.submit(`waits-${i}`, PAYLOAD, { queue: 'waits' }));
  const turns = (await each(() => client.claim('waits'))).flat();
  const suspend = (i) =>
    client.call('suspend', { receipt: turns[i].receipt, prompt: 'May I?', checkpoint: PAYLOAD });
  await timeEach('Each suspension', async () => (await each(suspend)).length);
  await timeEach('Each resume', async () => (await each((i) => client.resume(turns[i].id))).length);
}

async function timeA2a() {
  await client.putCard('agent');
  const send = (i) => {
    const message = { messageId: `m-${i}`, role: 'ROLE_USER', parts: [{ text: PAYLOAD }] };
    const body = { message, configuration: { returnImmediately: true } };
    return rest('POST', '/a2a/default/agent/message:send', { body });
  };
  await timeEach('Each A2A message sent', async () => (await each(send)).length);
  await timeCall('A page of 50 A2A tasks', '/a2a/default/agent/tasks');
}

async function timeErasure() {
  await timeEach('Each turn of a conversation erased', () =>
    client.deleteConversation('long').then(() => count),
  );
  await timeEach(
    'Each message of a mailbox erased',
    async () => (await asAdmin('DELETE', 'workspaces/default/messages?prefix=task:busy')).erased,
  );
}

for (const time of [timeLists, timeOutput, timeSuspensions, timeA2a, timeErasure]) await time();
agent.destroy();
