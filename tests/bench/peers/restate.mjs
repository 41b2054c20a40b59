// A conversation is a virtual object. Its ingress is called through node:http, which costs less
// than the fetch() of Restate's own client.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { createServer } from 'node:http2';
import { json } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';

import { createEndpointHandler, object } from '@restatedev/restate-sdk';

const agent = new Agent({ keepAlive: true });
const headers = { 'content-type': 'application/json', accept: 'application/json' };

async function post(server, path, body) {
  const sent = request({ ...server, path, method: 'POST', headers, agent });
  const [reply] = await once(sent.end(JSON.stringify(body)), 'response');
  const value = await json(reply);
  assert.ok(reply.statusCode < 300, value?.message);
  return value;
}

async function onceItWorks(attempt) {
  for (const end = Date.now() + 30_000; ; await setTimeout(50)) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

export async function open({ handle, onCompleted, dir, port }) {
  const [ingress, admin] = [{ host: '127.0.0.1', port }, { socketPath: `${dir}/bench/admin.sock` }];
  let handled = 0;
  const turn = async (context, payload) => {
    const result = await handle(payload, (name, work) => context.run(name, work));
    handled++;
    onCompleted(); // a little early, which is to Restate's advantage
    return result;
  };
  const services = [object({ name: 'chat', handlers: { turn } })];
  const sessions = new Set();
  const service = createServer(createEndpointHandler({ services, logger() {} }));
  service.on('session', (session) => sessions.add(session));
  await once(service.listen(0, '127.0.0.1'), 'listening');
  const uri = `http://127.0.0.1:${service.address().port}`;
  await onceItWorks(() => post(admin, '/deployments', { uri }));

  const query = "SELECT id FROM sys_invocation_status WHERE status != 'completed'";
  const awaitRest = () =>
    onceItWorks(async () => assert.deepEqual((await post(admin, '/query', { query })).rows, []));
  await awaitRest();
  return {
    submit: (conversation, payload) => post(ingress, `/chat/${conversation}/turn/send`, payload),
    ask: (conversation, payload) => post(ingress, `/chat/${conversation}/turn`, payload),
    countCompleted: () => awaitRest().then(() => handled),
    stop() {
      service.close();
      for (const each of [agent, ...sessions]) each.destroy();
    },
  };
}
