// What is stored is the value as it was at the call, or the call throws there and then.

import assert from 'node:assert/strict';
import { runInNewContext } from 'node:vm';

import { chunksOf, collect, range, run } from './scene.mjs';

const nested = (depth) => range(depth).reduce((inner) => [inner], 0);

function thrownBy(action) {
  try {
    action();
  } catch (error) {
    return error;
  }
  return assert.fail('nothing was thrown');
}

class Money {
  #cents = 5;
  currency = 'EUR';
  get cents() {
    return this.#cents;
  }
}

class Sealed {
  #cents = 5;
  valueOf() {
    return this.#cents;
  }
}

class Point {
  x = 1;
}

export async function lossy_value_is_refused_at_the_call({ client, work }) {
  const circle = { inner: [] };
  circle.inner.push(circle);
  for (const [v, said] of [
    [new Set(['a']), '.v is a Set'],
    [runInNewContext('new Map()'), '.v is a Map'],
    [NaN, '.v is NaN'],
    [{ 'a b': [0, -Infinity] }, '.v["a b"][1] is -Infinity'],
    [[undefined], '.v[0] is undefined'],
    [new Array(1), '.v[0] is undefined'],
    [() => 1, '.v is a function'],
    [Symbol(), '.v is a symbol'],
    [Promise.resolve(), '.v is a Promise'],
    [new Error('lost'), '.v is an Error'],
    [/a/, '.v is a RegExp'],
    [new Uint8Array(1), '.v is a Uint8Array'],
    [new Date(NaN), '.v is an invalid Date'],
    [{ toJSON: () => ({ inner: NaN }) }, '.v.inner is NaN'],
    [new Money(), '.v is an instance of Money with the getter cents'],
    [new Sealed(), '.v is an instance of Sealed with no public field'],
    [circle, '.v.inner[0] is a circular reference'],
  ]) {
    const message = `payload${said}, which JSON cannot hold`;
    await assert.rejects(client.submit('c', { v }), { name: 'TypeError', message });
  }

  const bad = { v: new Set() };
  for (const [call, path] of [
    [() => client.send('task:a', bad), /^payload\.v /],
    [() => client.sendAll([{ to: 'task:a', payload: bad }]), /^messages\[0\]\.payload\.v /],
    [() => client.resume('turn-1', bad), /^payload\.v /],
    [() => client.answer('msg-1', bad), /^payload\.v /],
    [() => client.ack('receipt', { memory: bad }), /^memory\.v /],
    [() => client.submit('c', 0, { ttlSeconds: NaN }), /^ttlSeconds is NaN/],
  ])
    await assert.rejects(call(), { name: 'TypeError', message: path });
  assert.deepEqual(await collect(client.conversations()), []);

  work((turn) => {
    if (turn.payload === 'result') return bad;
    if (turn.payload) return turn.payload;
    return [
      () => turn.write(bad),
      () => turn.remember(bad),
      () => turn.sendOnAck('task:a', bad),
      () => turn.suspend({ checkpoint: bad }),
      () => turn.suspend({ prompt: bad }),
    ].map((call) => String(thrownBy(call)).split(' is ')[0]);
  });
  assert.deepEqual(
    await run(client),
    ['chunk', 'memory', 'payload', 'checkpoint', 'prompt'].map((name) => `TypeError: ${name}.v`),
  );
  await assert.rejects(run(client, 'result'), /is dead: .*result\.v is a Set/);

  const twice = { a: 1 };
  const whole = [
    new Date(0),
    new Point(),
    { gone: undefined },
    runInNewContext('({ a: [1] })'),
    twice,
    twice,
  ];
  assert.deepEqual(await run(client, whole), JSON.parse(JSON.stringify(whole)));
}

export async function value_is_stored_as_it_was_at_the_call({ client, work }) {
  work((turn) => {
    const value = ['then'];
    const options = { kind: 'question', choices: value };
    try {
      if (!turn.resumed) turn.suspend({ checkpoint: value, prompt: value, choices: value });
      turn.write(value);
      turn.remember(value);
      turn.sendOnAck('task:log', value, options);
    } finally {
      value[0] = 'later';
    }
    const result = [turn.payload, turn.checkpoint];
    setImmediate(() => result.pop()); // While the output is on its way.
    return result;
  });
  const payload = ['then'];
  const submitted = client.submit('c', payload);
  payload[0] = 'later';
  const { id } = await submitted;
  const { prompt, choices } = (await client.wait(id, { suspensionAfter: 0 })).suspension;
  assert.deepEqual([prompt, choices], [['then'], ['then']]);
  await client.resume(id, 'then');

  const result = await client.result(id);
  const [mail] = await client.receive('task:log');
  const { memory } = await client.conversation('c', { queue: 'default' });
  const chunks = chunksOf(await collect(client.output(id)));
  assert.deepEqual(
    [...result, ...chunks, memory, mail.payload, mail.choices],
    range(6).fill(['then']),
  );
}

export async function oversized_value_is_refused_at_the_call({ agent, admin, client, work }) {
  await admin.putMailbox(agent.workspace, 'task:more', { maxQueued: 500 });
  const largest = 'é'.repeat(2 ** 19 - 1);
  const deepest = nested(128);
  work((turn) => {
    turn.write('before');
    for (const value of [deepest, largest]) {
      turn.write(value);
      turn.remember(value);
      turn.sendOnAck('task:log', value);
    }
    const codes = [`${largest}x`, [deepest]].flatMap((value) =>
      [
        () => turn.write(value),
        () => turn.remember(value),
        () => turn.sendOnAck('task:log', value),
        () => turn.suspend({ checkpoint: value }),
        () => turn.suspend({ prompt: value }),
      ].map((call) => thrownBy(call).code),
    );
    const mailAll = (count, value) =>
      range(count).forEach(() => turn.sendOnAck('task:more', value));
    codes.push(thrownBy(() => mailAll(8, largest)).code, thrownBy(() => mailAll(500, 0)).code);
    turn.write('after');
    return { codes, padding: largest.slice(200) };
  });
  const { id } = await client.submit('c', 0);
  assert.deepEqual((await client.result(id)).codes, [
    ...range(5).fill('too_large'),
    ...range(5).fill('invalid_request'),
    ...range(2).fill('too_large'),
  ]);
  assert.deepEqual(chunksOf(await collect(client.output(id))), [
    'before',
    deepest,
    largest,
    'after',
  ]);
  assert.equal((await client.conversation('c', { queue: 'default' })).memory, largest);
  assert.equal((await client.mailbox('task:log')).queued, 2);
  assert.equal((await client.mailbox('task:more')).queued, 498);
}
