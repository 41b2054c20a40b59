// However a handler ends, what it meant reaches the server.

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { runInNewContext } from 'node:vm';

import { generateText, stepCountIs, streamText, tool } from 'ai';
import { MockLanguageModelV3, convertArrayToReadableStream } from 'ai/test';
import { z } from 'zod';

import { eventually } from '../../support/stack.mjs';
import { DoNotRetry, RestanteError, RetryLater, load } from './library.mjs';
import { chunksOf, collect, gate, range, run } from './scene.mjs';

/** What becomes of a turn, in a conversation of its own, whose first attempt throws each. */
async function fatesOf({ client, work, outcomes }, thrown) {
  work(({ payload, attempt, lastError }) =>
    attempt === 1 ? Promise.reject(thrown[payload]) : lastError,
  );
  const turns = await Promise.all(thrown.map((_, n) => client.submit(`c${n}`, n)));
  const fateOf = async ({ id }) => {
    const { state, dueAt, error, result } = await client.turn(id);
    if (state === 'dead' || state === 'completed')
      return `${state}: ${(error ?? result).split('\n')[0]}`;
    assert.ok(state === 'queued' && dueAt > Date.now() + 60_000);
    return `in ${Math.round((dueAt - Date.now()) / 3_600_000)} h`;
  };
  const fates = await Promise.all(turns.map((turn) => eventually(() => fateOf(turn))));
  assert.ok(!outcomes.includes('unconfirmed'));
  return fates;
}

export async function anything_thrown_fails_the_turn(scene) {
  const { proxy: revoked, revoke } = Proxy.revocable({}, {});
  revoke();
  const circle = new Error('round');
  circle.cause = circle;
  const cases = [
    [Object.assign(new Error(), { message: { status: 500 } }), 'Error: {"status":500}'],
    [
      Object.assign(new Error(), { message: undefined, name: Symbol('odd'), stack: 7 }),
      'Symbol(odd): undefined',
    ],
    [
      Object.defineProperty(new Error(), 'message', { get: assert.fail }),
      'the handler threw a value that cannot be read',
    ],
    [revoked, 'the handler threw a value that cannot be read'],
    [runInNewContext('new RangeError("another realm")'), 'RangeError: another realm'],
    [circle, 'Error: round'],
    [undefined, 'undefined'],
    [Object.create(null), '{}'],
    ['', 'the handler threw an empty string'],
  ];
  assert.deepEqual(
    await fatesOf(
      scene,
      cases.map(([thrown]) => thrown),
    ),
    cases.map(([, line]) => `completed: ${line}`),
  );
}

export async function wrapped_error_keeps_its_meaning(scene) {
  const wrap = (cause) => new Error('the tool failed', { cause });
  const group = (...errors) => new AggregateError(errors, 'All promises were rejected');
  const [plain, final] = [new RangeError('no model'), new DoNotRetry('no such customer')];
  const hours = (count, cause) => new RetryLater(count * 3600, 'busy', { cause });
  const cases = [
    [wrap(wrap(final)), 'dead: DoNotRetry: no such customer'],
    [wrap(hours(1)), 'in 1 h'],
    [group(plain, hours(1), group(wrap(hours(3)))), 'in 3 h'],
    [group(hours(1), final), 'dead: DoNotRetry: no such customer'],
    [hours(2, final), 'in 2 h'],
    [group(group(plain), new Error('another')), 'completed: RangeError: no model'],
    [wrap(plain), 'completed: Error: the tool failed'],
  ];
  assert.deepEqual(
    await fatesOf(
      scene,
      cases.map(([thrown]) => thrown),
    ),
    cases.map(([, fate]) => fate),
  );
}

export async function error_of_another_copy_keeps_its_meaning(scene) {
  const other = await load('second');
  assert.notEqual(other.DoNotRetry, DoNotRetry);
  class Fraud extends other.DoNotRetry {
    name = 'Fraud';
  }
  const unbranded = Object.assign(new Error('old'), { name: 'DoNotRetry' });
  assert.deepEqual(
    await fatesOf(scene, [
      new other.DoNotRetry('no'),
      new Fraud('no'),
      unbranded,
      new other.RetryLater(3600),
    ]),
    ['dead: DoNotRetry: no', 'dead: Fraud: no', 'dead: DoNotRetry: old', 'in 1 h'],
  );
  const refusal = await scene.client.turn('turn-none').catch((error) => error);
  assert.ok(refusal instanceof other.RestanteError && !(refusal instanceof other.DoNotRetry));
  assert.ok(!(new DoNotRetry() instanceof Fraud) && !(null instanceof RestanteError));
}

export async function long_retry_later_is_the_longest_there_is({ client, work, outcomes }) {
  const claimed = gate();
  let running = 0;
  const handler = async ({ payload: [seconds, countAttempt] }) => {
    if (++running === 3) claimed.open();
    await claimed;
    throw new RetryLater(seconds, 'no credit', { pauseQueue: true, countAttempt });
  };
  work(handler, { concurrency: 3 });
  const [{ id }] = await Promise.all(
    [
      [90_000, true],
      [90_000, false],
      [1e12, true],
    ].map((payload, n) => client.submit(`c${n}`, payload)),
  );
  await eventually(() => assert.deepEqual(outcomes.toSorted(), ['failed', 'failed', 'released']));
  const hoursTo = (time) => Math.round((time - Date.now()) / 3_600_000);
  assert.equal(hoursTo((await client.queue('default')).pausedUntil), 24);
  assert.equal(hoursTo((await client.turn(id)).dueAt), 25);
}

export async function refused_last_verb_leaves_no_lease({ agent, admin, client, proxied, work }) {
  await admin.putMailbox(agent.workspace, 'task:full', { maxQueued: 1 });
  await client.send('task:full', 0);
  const [by, proxy] = await proxied({ retrySeconds: 0 });
  proxy.meddle = ({ body }) =>
    body.includes('DROP TABLE') ? { status: 403, body: 'Blocked' } : undefined;
  const throwing = (error) => () => Promise.reject(error);
  const cases = [
    [(turn) => turn.sendOnAck('task:full', 0), /task:full/],
    [() => 'DROP TABLE', /HTTP 403/],
    [throwing(new Error('DROP TABLE')), /refused: HTTP 403/],
    [(turn) => turn.sendOnAck('not an address', 0), /result cannot be stored: .*to/],
    [(turn) => turn.suspend({ choices: [7] }), /suspension cannot be stored: .*choices/],
    [
      throwing(Object.assign(new RetryLater(1, 'odd', { countAttempt: false }), { seconds: -1 })),
      /refused: delaySeconds/,
    ],
  ];
  work((turn) => cases[turn.payload]?.[0](turn), { by, leaseSeconds: 3 });
  const turns = [];
  for (const n of cases.keys()) turns.push(await client.submit(`c${n}`, n, { maxRetries: 0 }));

  await run(client, 'other work');
  assert.equal((await client.turn(turns[0].id)).state, 'running');
  for (const [n, { id }] of turns.entries()) await assert.rejects(client.result(id), cases[n][1]);
}

/** It calls the tool `refund`, then `notify`, and then speaks. Like a provider, it obeys an abort. */
function mockModel(log) {
  const usage = { inputTokens: { total: 0 }, outputTokens: { total: 0 } };
  function next({ abortSignal }) {
    abortSignal?.throwIfAborted();
    const toolName = ['refund', 'notify'][log.filter((entry) => entry === 'model').length];
    log.push('model');
    const content = toolName
      ? [{ type: 'tool-call', toolCallId: toolName, toolName, input: '{}' }]
      : [];
    return {
      content,
      usage,
      finishReason: { unified: toolName ? 'tool-calls' : 'stop' },
      warnings: [],
    };
  }
  return new MockLanguageModelV3({
    doGenerate: async (options) => next(options),
    async doStream(options) {
      const { content, finishReason } = next(options);
      return {
        stream: convertArrayToReadableStream([...content, { type: 'finish', usage, finishReason }]),
      };
    },
  });
}

export async function caught_suspension_ends_the_run({ client, work }) {
  const logs = { generate: [], stream: [] };
  work(async (turn) => {
    if (turn.resumed) return turn.memory ?? 'no memory';
    const log = logs[turn.payload];
    const toolOf = (execute) => tool({ inputSchema: z.object({}), execute });
    const call = {
      model: mockModel(log),
      prompt: 'Refund me',
      tools: {
        refund: toolOf(() => turn.suspend({ prompt: 'Refund it?' })),
        notify: toolOf(() => log.push('notify')),
      },
      stopWhen: stepCountIs(5),
      abortSignal: turn.signal,
    };
    turn.write('before');
    if (turn.payload === 'generate') await generateText(call).catch(() => {});
    else await streamText(call).consumeStream();
    log.push(turn.signal.reason?.message);
    turn.write('after');
    turn.remember('after');
    turn.sendOnAck('task:log', 'after');
    return 'after';
  });
  for (const [way, log] of Object.entries(logs)) {
    const { id } = await client.submit(way, way);
    assert.equal((await client.wait(id, { suspensionAfter: 0 })).suspension.prompt, 'Refund it?');
    assert.deepEqual(log, ['model', 'the turn is suspended']);
    await client.resume(id);
    assert.equal(await client.result(id), 'no memory');
    assert.deepEqual(chunksOf(await collect(client.output(id))), ['before']);
  }
  assert.deepEqual(await client.receive('task:log'), []);
}

export async function second_suspension_never_replaces_the_first({ client, work, errors }) {
  work(
    ({ payload, resumed, suspend }) =>
      resumed ??
      Promise.all(
        payload.map(async ({ late, ...options }) => {
          if (late) await sleep(20);
          suspend(options);
        }),
      ),
  );
  const promptOf = async (conversation, ...asks) => {
    const { id } = await client.submit(conversation, asks);
    return (await client.wait(id, { suspensionAfter: 0 })).suspension?.prompt;
  };
  const [refund, erase] = [{ prompt: 'Refund?' }, { prompt: 'Erase?' }];
  const twice = 'suspend() was called twice in one run, with "Refund?" and with "Erase?"';

  assert.equal(await promptOf('repeat', refund, refund), 'Refund?');
  assert.deepEqual(errors, []);
  assert.equal(
    await promptOf('told', { ...refund, checkpoint: 1 }, { ...erase, checkpoint: 2 }),
    'Refund?',
  );
  assert.equal(await promptOf('late', refund, { ...erase, late: true }), 'Refund?');
  await eventually(() =>
    assert.deepEqual(
      errors.map(({ message }) => message),
      range(2).fill(`${twice}; only the first is asked`),
    ),
  );
  await assert.rejects(
    run(client, [refund, erase]),
    ({ state, message }) => state === 'dead' && message.includes(twice),
  );
}
