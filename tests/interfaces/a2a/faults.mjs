// A task outlasts its runner and its server, and its caller ends with exactly one run's output.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { findDamage } from '../../release/compat/release.mjs';
import { ON_POSTGRESQL, startStack } from '../../support/stack.mjs';
import {
  BINDINGS,
  QUEUE,
  connect,
  follow,
  message,
  newAgent,
  plain,
  send,
  sending,
  stateOf,
  textOf,
} from './scene.mjs';

// It knows nothing of A2A. Each word waits for a file of its name.
const PROGRAM = `
  printf '%s (%s):' "$(cat)" "$RESTANTE_ATTEMPT"
  for word in one two three; do
    until [ -e "$word" ]; do sleep 0.02; done
    printf ' %s' "$word"
  done`;

function startRunner(t, stack, agent, lease) {
  const options = ['--queue', QUEUE, '--stream', '--text', '--quiet', '--lease', lease];
  const runner = spawn(
    join(stack.build, 'restante'),
    ['work', ...options, '--', 'sh', '-c', PROGRAM],
    {
      cwd: stack.dir,
      env: {
        ...process.env,
        RESTANTE_URL: stack.url,
        RESTANTE_TOKEN: agent.owner.token,
        RESTANTE_CA_FILE: stack.caFile,
      },
      stdio: 'ignore',
    },
  );
  t.after(() => runner.kill('SIGKILL'));
  return runner;
}

async function startHosts(t) {
  const first = await startStack();
  const second = await startStack({}, { storeUrl: first.storeUrl });
  t.after(() => Promise.all([first.stop(), second.stop()]));
  return [first, second];
}

for (const binding of BINDINGS) {
  test(`${binding}: a streamed task comes whole while its runner and then its server are killed`, async (t) => {
    const stack = await startStack({ 'coordinator.retry-backoff-seconds': 0 });
    t.after(() => stack.stop());
    const allow = (word) => writeFileSync(join(stack.dir, word), '');
    const agent = await newAgent(stack);
    const client = await connect(await agent.party(), agent.url, binding);
    const sent = message('Count');

    const stream = follow(client.sendMessageStream(sending(sent)));
    const doomed = startRunner(t, stack, agent, '2');
    allow('one');
    await stream.shows('Count (1): one');
    doomed.kill('SIGKILL');
    const runner = startRunner(t, stack, agent, '60');
    await stream.shows('Count (2): one');

    stack.killServers();
    await stream.ended.catch(() => {});
    assert.equal(stream.states.at(-1), 'WORKING');
    allow('two');
    await stack.halt();
    await stack.start(new URL(stack.url).port);

    const { id } = stream.task;
    const returned = [client.resubscribeTask({ id }), client.sendMessageStream(sending(sent))].map(
      follow,
    );
    await Promise.all(returned.map((each) => each.shows('Count (2): one two')));
    allow('three');
    for (const each of returned) {
      await each.ended;
      const streamed = each.events
        .slice(0, -2)
        .flatMap(
          ({ task, artifactUpdate }) => (task?.artifacts[0] ?? artifactUpdate.artifact).parts,
        );
      assert.deepEqual(
        [each.task.id, each.states, textOf(streamed), textOf(each.parts)],
        [id, ['WORKING', 'COMPLETED'], 'Count (2): one two three', 'Count (2): one two three'],
      );
    }
    assert.equal((await plain(client.getTask({ id }))).history.length, 1);
    runner.kill();
    await once(runner, 'close');
    assert.equal(findDamage(stack), '');
  });

  test(
    `${binding}: a subscriber and a repeat go on from another host`,
    { skip: !ON_POSTGRESQL },
    async (t) => {
      const [first, second] = await startHosts(t);
      const agent = await newAgent(first);
      const party = await agent.party();
      const sent = message('Count');
      const stream = follow(
        (await connect(party, agent.url, binding)).sendMessageStream(sending(sent)),
      );
      const turn = await agent.claim();
      await turn.write('one');
      await stream.shows('one');

      const client = await connect(
        second.caller(party.token),
        `${second.url}${agent.path}/`,
        binding,
      );
      const returned = [
        client.resubscribeTask({ id: turn.id }),
        client.sendMessageStream(sending(sent)),
      ].map(follow);
      await Promise.all(returned.map((each) => each.shows('one')));
      await turn.write(' two');
      await Promise.all(returned.map((each) => each.shows('one two')));
      first.killServers();
      const lease = (verb, body) =>
        second.caller(agent.owner.token).post(`/v1/leases/${turn.receipt}/${verb}`, body);
      await lease('output', { chunks: [' three'] });
      await lease('ack');
      for (const each of returned) {
        await each.ended;
        assert.deepEqual(
          [each.task.id, each.states, textOf(each.parts)],
          [turn.id, ['WORKING', 'COMPLETED'], 'one two three'],
        );
      }
    },
  );

  test(`${binding}: a server that stops ends its waits with an error, and the same message finds the task`, async (t) => {
    const stack = await startStack({ 'pool.workers': 1 });
    t.after(() => stack.stop());
    const agent = await newAgent(stack);
    const client = await connect(await agent.party(), agent.url, binding);
    const sent = message('Wait');
    const blocked = assert.rejects(send(client, sent), /stopping/);
    const turn = await agent.claim();
    const stream = follow(client.resubscribeTask({ id: turn.id }));
    await stream.shows('');
    stack.signal('restanted', 'SIGTERM');
    await Promise.all([blocked, assert.rejects(stream.ended, /stopping/)]);
    await stack.halt();
    await stack.start(new URL(stack.url).port);

    await turn.ack({ result: 'Done' });
    const task = await send(client, sent);
    assert.deepEqual([task.id, stateOf(task)], [turn.id, 'COMPLETED']);
  });
}
