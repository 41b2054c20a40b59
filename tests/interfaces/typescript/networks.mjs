// The behaviours behind proxies and NATs, and when a lease lapses under a good worker.

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

import { eventually } from '../../support/stack.mjs';
import { startRelay, startTinyproxy } from './proxy.mjs';
import {
  becomes,
  chunksOf,
  clientWith,
  collect,
  gate,
  inScene,
  range,
  refused,
  run,
} from './scene.mjs';

export async function proxy_is_honoured({ stack, agent, closing, work }) {
  const proxy = closing(await startTinyproxy(stack));
  const options = { url: stack.url, token: agent.token, caFile: stack.caFile, retrySeconds: 0 };
  const by = clientWith(
    { HTTPS_PROXY: proxy.url, NO_PROXY: 'example.com, 10.0.0.0/8,.0.0.1' },
    options,
  );
  for (let n = 0; n < 3; n++) await by.whoami();
  await eventually(() => assert.equal(proxy.tunnels(), 1));
  work((turn) => turn.write('through'), { by });
  assert.deepEqual(chunksOf(await collect(by.output((await by.submit('c', 0)).id))), ['through']);

  const wrong = proxy.url.replace('cret', 'guess');
  const whoami = (environment, more) => clientWith(environment, { ...options, ...more }).whoami();
  await assert.rejects(whoami({ https_proxy: wrong }, { retrySeconds: 600 }), ({ message }) => {
    assert.match(
      message,
      /the proxy http:\/\/127\.0\.0\.1:\d+, which HTTPS_PROXY names, answered 40[17]/,
    );
    return !message.includes('guess');
  });
  await assert.rejects(whoami({ HTTPS_PROXY: proxy.url }, { caFile: '' }), /RESTANTE_CA_FILE/);
  assert.throws(() => whoami({ HTTPS_PROXY: 'socks5://127.0.0.1' }), /HTTPS_PROXY must be/);
  for (const NO_PROXY of ['*', 'a, 127.0.0.1', new URL(stack.url).host, '127.0.0.0/8'])
    await whoami({ HTTPS_PROXY: wrong, NO_PROXY });
  await whoami(
    { HTTPS_PROXY: wrong, no_proxy: '.LOCALHOST' },
    { url: stack.url.replace('127.0.0.1', 'localhost') },
  );
  await clientWith({ HTTPS_PROXY: wrong, RESTANTE_DIR: stack.dir }).whoami();

  proxy.close();
  await eventually(() =>
    assert.rejects(whoami({ HTTPS_PROXY: proxy.url }), /HTTPS_PROXY names: .*ECONNREFUSED/),
  );
}

export async function lease_outlives_silent_connections({ client, relayed, work }) {
  const [by, relay] = await relayed({ silenceSeconds: 3600 });
  const [started, finish] = [gate(), gate()];
  work(({ attempt }) => (started.open(), finish.then(() => attempt)), { by, leaseSeconds: 12 });
  const { id } = await client.submit('c', 0);
  await started;
  await Promise.all(range(10).map(() => by.whoami())); // Each leaves an idle connection.
  const { leaseExpiresAt } = await client.turn(id);
  relay.silence();
  const calledOff = new AbortController();
  // These fill every place for a batch, which a renewal must not wait for.
  for (const n of range(4)) {
    by.send('task:a', n, { signal: calledOff.signal }).catch(() => {});
    await sleep(1);
  }

  await sleep(leaseExpiresAt + 500 - Date.now());
  const turn = await client.turn(id);
  assert.deepEqual(
    [turn.state, turn.attempt, turn.leaseExpiresAt > leaseExpiresAt],
    ['running', 1, true],
  );
  calledOff.abort();
  finish.open();
  assert.equal(await client.result(id), 1);
}

export async function calls_and_streams_outlive_silent_connections({ client, relayed, work }) {
  const [by, relay] = await relayed({ silenceSeconds: 1 });
  const silenced = gate();
  work(async ({ payload, write }) => payload && (write('before'), await silenced, write('after')));
  const output = by.output((await by.submit('c', true)).id);
  assert.equal((await output.next()).value.data, 'before');
  await Promise.all(range(40).map(() => by.whoami()));
  relay.silence();
  silenced.open();
  await Promise.all([by.submit('d', false), by.submit('e', false)]);
  assert.deepEqual(chunksOf(await collect(output)), ['after']);
  assert.equal((await collect(client.turns('d'))).length, 1);
}

export const stop_ends_on_a_hung_network = ({ stack }) =>
  Promise.all(
    [false, true].map((hasProxy) =>
      inScene(stack, async ({ client, closing, program }) => {
        const proxy = hasProxy ? closing(await startTinyproxy(stack)) : stack;
        const relay = closing(await startRelay(proxy));
        const way = hasProxy
          ? { HTTPS_PROXY: proxy.url.replace(/\d+$/, new URL(relay.url).port) }
          : { RESTANTE_URL: relay.url };
        const { lines, child, exited } = program(
          `const hung = new Promise((resolve) => process.once('SIGTERM', resolve));
          const handler = async (turn) => {
            console.log('started');
            await hung;
            if (turn.payload) turn.write('unheard');
          };
          const worker = client.work('default', handler, { concurrency: 3, onError() {}, onOutcome: (end) => console.log(end) });
          await hung;
          await worker.stop({ graceSeconds: 0 });
          const stopped = Date.now();
          process.on('exit', () => console.log(Date.now() - stopped < 3000 ? 'left' : 'lingered'));`,
          way,
        );
        await Promise.all([client.submit('a', true), client.submit('b', false)]);
        await becomes(lines, ['started', 'started']);
        relay.isHung = true;
        relay.silence();
        child.kill();
        await becomes(lines, ['started', 'started', 'unconfirmed', 'unconfirmed', 'left']);
        assert.deepEqual(await exited, [0, null]);
      }),
    ),
  );

export async function first_result_counts_after_a_lapse({ client, program }) {
  // Each blocks its process past the lease, and has the parked claim take its turn again.
  const endings = {
    returns: "return 'first'",
    lingers:
      "await new Promise((end) => setTimeout(end, 300)); return turn.signal.aborted || 'first'",
    refuses: "throw new restante.DoNotRetry('first')",
    mail: "return 'first'",
  };
  const check = async ([name, ending]) => {
    const isMail = name === 'mail';
    const { lines } = program(
      `const handler = async (turn) => {
        console.log('run');
        ${isMail ? '' : "turn.write('before');"}
        await new Promise((end) => setTimeout(end, 300));
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 4500);
        ${isMail ? '' : "turn.write('after');"}
        ${ending};
      };
      const options = { concurrency: 2, leaseSeconds: 3, onError() {}, onOutcome: (end) => console.log(end) };
      client.${isMail ? 'workMailbox' : 'work'}('${name}', handler, options);`,
    );
    const { id } = await (isMail ? client.send(name, 0) : client.submit(name, 0, { queue: name }));
    const result = await (isMail ? client.messageResult(id) : client.result(id)).catch(String);
    assert.match(result, name === 'refuses' ? /is dead: DoNotRetry: first/ : /^first$/);
    await becomes(lines, ['run', name === 'refuses' ? 'dead' : 'completed']);
    const { events } = await client.call(isMail ? 'getMessageHistory' : 'getTurnHistory', { id });
    assert.equal(events.filter(({ type }) => /started|delivered/.test(type)).length, 2);
    if (!isMail) assert.deepEqual(chunksOf(await collect(client.output(id))), ['before', 'after']);
  };
  await Promise.all(Object.entries(endings).map(check));
}

export async function foreign_reply_is_an_outage({ stack }) {
  const json = (status, body) => ({ status, body: JSON.stringify(body) });
  const replies = [
    { status: 404, body: '404 page not found' },
    json(404, { statusCode: 404, error: 'Not Found', message: 'Route not found' }),
    { status: 401, body: '<html>Sign in' },
    { status: 302, headers: { Location: '/maintenance' } },
    { status: 200, body: '<html>Welcome' },
    json(200, { status: 'ok' }),
    { status: 200 },
  ];
  const check =
    (reply) =>
    async ({ client, proxied, work, outcomes }) => {
      const [by, proxy] = await proxied();
      proxy.meddle = () => reply;
      await refused(by.whoami(), 'unavailable');
      await refused(collect(by.output('turn-1')), 'unavailable');
      await assert.rejects(work(() => {}, { by }).done, /not from Restante; check the URL/);

      proxy.meddle = () => undefined;
      const deploying = gate();
      const handler = ({ payload, write, attempt }) => {
        if (payload) deploying.open((proxy.meddle = () => reply));
        write('kept');
        return attempt;
      };
      work(handler, { by });
      const { id } = await client.submit('c', true);
      await deploying;
      const during = Promise.all([collect(by.output(id)), by.result(id), run(by)]);
      const before = proxy.requests.length;
      await Promise.race([
        during,
        eventually(() => assert.ok(proxy.requests.length >= before + 8)),
      ]);
      proxy.meddle = () => undefined;
      const [events, ...attempts] = await during;
      assert.deepEqual([chunksOf(events), attempts], [['kept'], [1, 1]]);
      await becomes(outcomes, ['completed', 'completed']);
    };
  await Promise.all(replies.map((reply) => inScene(stack, check(reply))));
}
