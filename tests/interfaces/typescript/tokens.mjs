// The behaviours when a token expires or is revoked.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { eventually } from '../../support/stack.mjs';
import { aborted, becomes, chunksOf, clientWith, collect, gate, range, refused } from './scene.mjs';

const newToken = ({ stack, agent }) =>
  stack.token({ name: 'runner', role: 'agent', workspace: agent.workspace });

/** The token of `by` is replaced through `give`, and revoked, under a turn and its reader. */
async function goesOnWithAnother(scene, queue, give, connect) {
  const { admin, client, closing, outcomes } = scene;
  const old = await newToken(scene);
  give(old.token);
  const by = connect();
  const revoked = gate();
  const handler = async ({ write, signal, attempt }) => {
    write('old');
    await revoked;
    write('new');
    return [signal.aborted, attempt];
  };
  const worker = by.work(queue, handler, {
    concurrency: 2,
    onOutcome: (end) => outcomes.push(end),
  });
  closing({ close: () => worker.stop({ graceSeconds: 0 }).catch(() => {}) });
  const { id } = await by.submit(queue, 0, { queue });
  const output = by.output(id);
  assert.equal((await output.next()).value.data, 'old');

  give((await newToken(scene)).token);
  await admin.revokeToken(old.id);
  await Promise.all([
    by.createSession(),
    by.whoami(),
    ...range(20).map((n) => by.send('task:a', n)),
  ]);
  revoked.open();
  assert.deepEqual(chunksOf(await collect(output)), ['new']);
  assert.deepEqual(await by.result(id), [false, 1]);
  await client.result((await by.submit(queue, 0, { queue })).id);
  await worker.stop();
}

export async function token_is_renewed(scene) {
  const { agent, client, connect, stack } = scene;
  const RESTANTE_TOKEN_FILE = join(stack.dir, `${agent.workspace}.token`);
  const save = (token) => writeFileSync(RESTANTE_TOKEN_FILE, `${token}\n`);
  const options = { url: stack.url, caFile: stack.caFile };
  await goesOnWithAnother(scene, 'file', save, () => clientWith({ RESTANTE_TOKEN_FILE }, options));

  let [latest, asked] = [undefined, 0];
  const token = async () => (asked++, latest);
  await goesOnWithAnother(
    scene,
    'function',
    (text) => (latest = text),
    () => connect({ token }),
  );
  assert.equal(asked, 2);

  // A wait and a stream each outlive several tokens.
  const rights = { queue: 'default', conversations: ['c'], ttlSeconds: 1.5 };
  let made = 0;
  const shortLived = () =>
    connect({ token: async () => (made++, (await client.createToken(rights)).token) });
  const { id } = await client.submit('c', 0);
  const waits = Promise.all([shortLived().result(id), collect(shortLived().output(id))]);
  await Promise.race([waits, eventually(() => assert.ok(made >= 6))]);
  scene.work(() => 'done');
  const [result, events] = await waits;
  assert.deepEqual([result, events.at(-1).data.result], ['done', 'done']);

  // A function that fails is an outage, and one whose tokens are no good is not asked for ever.
  const answers = [() => Promise.reject(new Error('the vault is away')), () => agent.token];
  assert.ok(await connect({ token: () => answers.shift()() }).createSession());
  await assert.rejects(
    connect({ token: () => {} }).whoami(),
    /no token for .*its function gave undefined/,
  );
  asked = 0;
  await refused(connect({ token: () => `wrong-${asked++}` }).whoami(), 'unauthenticated');
  assert.equal(asked, 2);
}

export async function refused_token_stops_the_handler(scene) {
  const { admin, client, connect, work, outcomes } = scene;
  async function revokeUnder(conversation, tokenFrom, options) {
    const { id, token } = await newToken(scene);
    const started = gate();
    const handler = ({ signal }) => (started.open(signal), aborted(signal));
    const worker = work(handler, { by: connect({ token: tokenFrom(token) }), ...options });
    const ended = worker.done.catch((error) => error);
    const turn = await client.submit(conversation, 0);
    const signal = await started;
    await admin.revokeToken(id);
    await aborted(signal);
    const { state, attempt } = await client.turn(turn.id);
    assert.deepEqual([state, attempt], ['running', 1]);
    await client.cancelTurn(turn.id);
    return { reason: signal.reason, ended };
  }

  const { reason, ended } = await revokeUnder('fixed', (token) => token, { leaseSeconds: 20 });
  assert.deepEqual([reason.code, (await ended).code], ['unauthenticated', 'unauthenticated']);
  await becomes(outcomes, ['unconfirmed']);

  let asked = 0;
  const failing = (token) => () =>
    asked++ ? Promise.reject(new Error('the vault is away')) : token;
  assert.match(
    (await revokeUnder('failing', failing, { leaseSeconds: 9 })).reason.message,
    /vault is away/,
  );
}
