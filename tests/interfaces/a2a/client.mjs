// The official A2A client, over each binding, against a runner's real calls.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';

import { ListTasksRequest } from '@a2a-js/sdk';

import { eventually, startStack } from '../../support/stack.mjs';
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
  start,
  stateOf,
  textOf,
} from './scene.mjs';

let stack;
before(async () => {
  stack = await startStack({
    'stream.heartbeat-seconds': 0.05,
    'view.capability-recheck-seconds': 0.5,
    'coordinator.retry-backoff-seconds': 0,
  });
});
after(() => stack.stop());

const list = async (client, filters = {}) => {
  const page = await client.listTasks(ListTasksRequest.fromJSON(filters));
  return { ...page, tasks: await Promise.all(page.tasks.map(plain)) };
};
const idsOf = ({ tasks }) => tasks.map((task) => task.id);

for (const binding of BINDINGS) {
  /** Each has an agent of its own, and an outside party's client. */
  const scene = (name, run, card) =>
    test(name, async () => {
      const agent = await newAgent(stack, card);
      const party = await agent.party();
      await run({ agent, party, client: await connect(party, agent.url, binding) });
    });

  describe(binding, () => {
    scene(
      `${binding}: the client finds the card, and a part of another type is refused`,
      async ({ client }) => {
        const card = await client.getAgentCard();
        assert.equal(card.name, 'Reisebüro');
        assert.deepEqual(card.skills[0].tags, ['book']);
        assert.equal(card.securitySchemes.bearer.scheme.value.scheme, 'Bearer');
        const file = (mediaType) => message([{ raw: 'AAEC', mediaType }]);
        await assert.rejects(start(client, file('audio/ogg')), {
          name: 'ContentTypeNotSupportedError',
        });
        await start(client, file('Image/PNG'));
        assert.equal((await list(client)).totalSize, 1);
      },
      {
        name: 'Reisebüro',
        skills: [{ id: 'book', inputModes: ['image/*'] }],
        defaultInputModes: ['text/plain'],
      },
    );

    scene(
      `${binding}: a blocking send outlasts heartbeats, and gives the result`,
      async ({ agent, client }) => {
        const sent = message([{ text: 'To "Köln"' }, { text: 'on Friday' }], {
          contextId: 'trip/1',
          metadata: { locale: 'de' },
        });
        const reply = send(client, sent);
        const turn = await agent.claim();
        assert.equal(turn.payload, 'To "Köln"\non Friday');
        assert.equal(turn.conversationId, 'acme:trip/1');
        assert.deepEqual(turn.a2aMessage, sent);
        await sleep(150);
        await turn.ack({ result: { seat: '12A' } });
        const task = await reply;
        assert.deepEqual(
          [task.id, task.contextId, stateOf(task)],
          [turn.id, 'trip/1', 'COMPLETED'],
        );
        assert.match(task.status.timestamp, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);
        assert.deepEqual(task.artifacts[0].parts, [{ data: { seat: '12A' } }]);
        assert.deepEqual(task.history, [{ ...sent, taskId: task.id }]);
        assert.deepEqual(await plain(client.getTask({ id: task.id })), task);
      },
    );

    scene(
      `${binding}: data and files reach the runner, and come back as they went`,
      async ({ agent, client }) => {
        const mixed = [
          { text: 'Look' },
          { raw: 'AAEC', filename: 'a.png' },
          { url: 'https://example.com/b' },
        ];
        for (const [parts, payload] of [
          [[{ data: [1, { a: null }] }], [1, { a: null }]],
          [mixed, { parts: mixed }],
        ]) {
          const reply = send(client, message(parts));
          const turn = await agent.claim();
          assert.deepEqual(turn.payload, payload);
          await turn.ack({ result: turn.payload });
          assert.deepEqual((await reply).artifacts[0].parts, parts);
        }
      },
    );

    scene(
      `${binding}: a repeated messageId gives the same task, also under a new token`,
      async ({ agent, client }) => {
        const sent = message('Book it');
        const tasks = await Promise.all([1, 2, 3].map(() => start(client, sent)));
        await (await agent.claim()).ack({ result: 'Booked' });
        const renewed = await connect(await agent.party(), agent.url, binding);
        tasks.push(await send(renewed, sent));
        const streamed = follow(renewed.sendMessageStream(sending(sent)));
        await streamed.ended;
        assert.deepEqual([streamed.states, textOf(streamed.parts)], [['COMPLETED'], 'Booked']);
        assert.equal(new Set([...tasks, streamed.task].map((task) => task.id)).size, 1);
        await assert.rejects(
          start(client, { ...sent, parts: [{ text: 'Other' }] }),
          /messageId was used/,
        );
        assert.equal((await list(client)).totalSize, 1);
      },
    );

    scene(
      `${binding}: each stream has the same events, and a late one misses nothing`,
      async ({ agent, client }) => {
        const first = follow(client.sendMessageStream(sending(message('Plan'))));
        await first.shows('');
        const second = follow(client.resubscribeTask({ id: first.task.id }));
        await second.shows('');
        const turn = await agent.claim();
        for (const chunk of ['one ', 'two\r\n', 'three ']) await turn.write(chunk);
        const leaving = new AbortController();
        const leaver = follow(client.resubscribeTask({ id: turn.id }, { signal: leaving.signal }));
        const late = follow(client.resubscribeTask({ id: turn.id }));
        await Promise.all([leaver, late].map((each) => each.shows('one two\r\nthree ')));
        leaving.abort();
        await Promise.all([turn.write('four ', 'five'), assert.rejects(leaver.ended)]);
        await turn.ack();
        await Promise.all([first.ended, second.ended, late.ended]);
        assert.deepEqual(first.states, ['SUBMITTED', 'WORKING', 'COMPLETED']);
        assert.equal(first.events.length, 3 + 4);
        assert.deepEqual(second.events, first.events);
        assert.equal(textOf(first.parts), 'one two\r\nthree four five');
        assert.deepEqual(late.parts, first.parts);
        assert.deepEqual(
          (await plain(client.getTask({ id: turn.id }))).artifacts[0].parts,
          first.parts,
        );
        await assert.rejects(follow(client.resubscribeTask({ id: turn.id })).ended, {
          name: 'UnsupportedOperationError',
        });
      },
    );

    scene(
      `${binding}: a retry replaces the artifact, and the result is the last one`,
      async ({ agent, client }) => {
        const stream = follow(client.sendMessageStream(sending(message('Plan'))));
        const failing = await agent.claim();
        await failing.write('wrong');
        await stream.shows('wrong');
        await failing.fail({ error: 'the model timed out' });
        const turn = await agent.claim();
        await stream.shows('');
        await turn.write('right');
        await stream.shows('right');
        await turn.ack({ result: 'All right' });
        await stream.ended;
        assert.deepEqual(stream.parts, [{ text: 'All right' }]);
        assert.equal(stream.events.at(-2).artifactUpdate.lastChunk, true);
      },
    );

    scene(
      `${binding}: output larger than the client takes in one event comes whole`,
      async ({ agent, client }) => {
        const sent = message('Write a book');
        const stream = follow(client.sendMessageStream(sending(sent)));
        const turn = await agent.claim();
        const chapters = [...'abcde'].map((letter) => letter.repeat(1_000_000));
        await stream.shows('');
        await turn.write(...chapters);
        const late = follow(client.resubscribeTask({ id: turn.id }));
        await eventually(() => assert.ok(late.task));
        await turn.ack();
        for (const each of [stream, late, follow(client.sendMessageStream(sending(sent)))]) {
          await each.ended;
          assert.equal(each.states.at(-1), 'COMPLETED');
          assert.ok(textOf(each.parts) === chapters.join(''));
        }
      },
    );

    scene(
      `${binding}: a task that requires input is answered once`,
      async ({ agent, party, client }) => {
        const opening = message('Book a seat');
        const stream = follow(client.sendMessageStream(sending(opening)));
        const asking = await agent.claim();
        const taskId = asking.id;
        await assert.rejects(start(client, message('aisle', { taskId })), {
          name: 'UnsupportedOperationError',
        });
        await asking.write('Looking. ');
        await asking.suspend({
          prompt: 'Which seat?',
          choices: ['aisle', 'window'],
          checkpoint: 7,
          forClient: true,
        });
        await stream.ended;
        const { status } = await plain(client.getTask({ id: taskId }));
        assert.equal(stream.states.at(-1), 'INPUT_REQUIRED');
        assert.deepEqual(
          [status.message.role, status.message.parts, status.message.metadata],
          ['ROLE_AGENT', [{ text: 'Which seat?' }], { choices: ['aisle', 'window'] }],
        );

        await assert.rejects(start(client, message('roof', { taskId })), /aisle/);
        await assert.rejects(
          start(client, message('aisle', { taskId, contextId: 'other' })),
          /contextId/,
        );
        await assert.rejects(
          start(client, message('aisle', { taskId, messageId: opening.messageId })),
          /messageId was used/,
        );
        const answer = message('aisle', { taskId, metadata: { by: 'Ann' } });
        const replies = [send(client, answer), send(client, answer)];
        const turn = await agent.claim();
        assert.deepEqual([turn.checkpoint, turn.a2aMessage], [7, opening]);
        assert.deepEqual(turn.resumed, {
          reason: 'resumed',
          payload: 'aisle',
          by: { role: 'client', tokenId: party.id },
          a2aMessage: answer,
        });
        await turn.write('Booked.');
        await turn.ack();
        const texts = ({ history = [] }) => history.map(({ parts }) => textOf(parts));
        for (const task of await Promise.all([...replies, send(client, answer)])) {
          assert.equal(textOf(task.artifacts[0].parts), 'Looking. Booked.');
          assert.deepEqual(texts(task), ['Book a seat', 'Which seat?', 'aisle']);
        }
        for (const [historyLength, expected] of [
          [0, []],
          [2, ['Which seat?', 'aisle']],
        ])
          assert.deepEqual(
            texts(await plain(client.getTask({ id: taskId, historyLength }))),
            expected,
          );
        await assert.rejects(start(client, message('more', { taskId })), {
          name: 'UnsupportedOperationError',
        });
      },
    );

    scene(
      `${binding}: a subscription lasts through each request for input, until the task ends`,
      async ({ agent, client }) => {
        const { id: taskId } = await start(client, message('Book a seat'));
        const early = follow(client.resubscribeTask({ id: taskId }));
        await early.shows('');
        const prompts = ({ events }) =>
          events
            .map(({ task, statusUpdate }) => (task ?? statusUpdate)?.status)
            .filter((status) => status?.state === 'TASK_STATE_INPUT_REQUIRED')
            .map((status) => textOf(status.message.parts));
        const streams = [early];
        for (const prompt of ['Which day?', 'Which seat?']) {
          const turn = await agent.claim();
          await turn.write('Looking. ');
          await turn.suspend({ prompt, forClient: true });
          streams.push(follow(client.resubscribeTask({ id: taskId })));
          for (const each of streams)
            await eventually(() => assert.equal(prompts(each).at(-1), prompt));
          await start(client, message('Any', { taskId }));
        }
        const last = await agent.claim();
        await last.write('Booked.');
        await last.ack();
        for (const each of streams) {
          await each.ended;
          assert.deepEqual(each.states.slice(-2), ['WORKING', 'COMPLETED']);
          assert.equal(textOf(each.parts), 'Looking. Looking. Booked.');
        }
        assert.deepEqual(streams.map(prompts), [
          ['Which day?', 'Which seat?'],
          ['Which day?', 'Which seat?'],
          ['Which seat?'],
        ]);

        const { id } = await start(client, message('Book another'));
        await (await agent.claim()).suspend({ prompt: 'Which day?', forClient: true });
        const waiting = follow(client.resubscribeTask({ id }));
        await waiting.shows('');
        await client.cancelTask({ id });
        await waiting.ended;
        assert.deepEqual(waiting.states, ['INPUT_REQUIRED', 'CANCELED']);
      },
    );

    scene(
      `${binding}: a task that waits for someone else or sleeps is still working`,
      async ({ agent, client }) => {
        for (const wait of [{ to: 'human:boss', prompt: 'A secret?' }, { seconds: 600 }]) {
          const { id } = await start(client, message('Refund'));
          await (await agent.claim()).suspend(wait);
          const task = await plain(client.getTask({ id }));
          assert.equal(stateOf(task), 'WORKING');
          assert.doesNotMatch(JSON.stringify(task), /secret/);
          await assert.rejects(start(client, message('yes', { taskId: id })), {
            name: 'UnsupportedOperationError',
          });
        }
      },
    );

    scene(
      `${binding}: a prompt that is not for the client is in nothing that it reads`,
      async ({ agent, client }) => {
        const owner = await connect(agent.owner, agent.url, binding);
        for (const [index, sender] of [client, owner].entries()) {
          const contextId = sender === owner ? 'acme:by the owner' : 'by the client';
          const sent = message('Refund', { contextId });
          const { id: taskId } = await start(sender, sent);
          const early = follow(client.resubscribeTask({ id: taskId }));
          await early.shows('');
          await (await agent.claim()).suspend({ prompt: 'secret score', choices: ['secret yes'] });
          const late = follow(client.resubscribeTask({ id: taskId }));
          await late.shows('');
          const seen = [await plain(client.getTask({ id: taskId })), await list(client)];
          assert.equal(stateOf(seen[0]), sender === owner ? 'INPUT_REQUIRED' : 'WORKING');
          for (const guess of ['secret yes', 'no'])
            await assert.rejects(start(client, message(guess, { taskId })), (error) => {
              assert.doesNotMatch(error.message, /secret|choices/);
              return true;
            });
          assert.ok((await agent.owner.get(`/v1/turns/${taskId}`)).suspension);

          if (sender === owner) await start(owner, message('secret yes', { taskId }));
          else await agent.owner.post(`/v1/turns/${taskId}/resume`, { payload: 'secret yes' });
          const turn = await agent.claim();
          assert.equal(turn.resumed.by.role, 'agent');
          await turn.ack({ result: 'Refunded' });
          await Promise.all([early.ended, late.ended]);
          seen.push(await plain(client.getTask({ id: taskId })), await list(client));
          assert.equal(seen.at(-1).totalSize, index + 1);
          assert.doesNotMatch(JSON.stringify([seen, early.events, late.events]), /secret/);
        }
      },
    );

    scene(
      `${binding}: a task says that its output is cut, unless a result replaces it`,
      async ({ agent, client }) => {
        const workspace = `/administration/workspaces/${agent.owner.workspace}`;
        await stack.admin.put(workspace, { maxBytes: 50_000 });
        for (const result of [undefined, 'The whole book']) {
          const stream = follow(client.sendMessageStream(sending(message('Write a book'))));
          const turn = await agent.claim();
          await turn.write('Chapter 1');
          await assert.rejects(turn.write('x'.repeat(60_000)), /over_quota/);
          await turn.ack({ result });
          await stream.ended;
          const task = await plain(client.getTask({ id: turn.id }));
          for (const { status, metadata } of [task, stream.events.at(-1).statusUpdate]) {
            assert.equal(status.state, 'TASK_STATE_COMPLETED');
            assert.deepEqual(metadata, result ? undefined : { outputCut: true });
            assert.match(textOf(status.message?.parts), result ? /^$/ : /not whole/);
          }
        }
      },
    );

    scene(
      `${binding}: a list is newest first, in pages, and filtered`,
      async ({ agent, client }) => {
        const ids = [];
        for (const contextId of ['a', 'b', 'a', 'ab', 'c'])
          ids.push((await start(client, message('Go', { contextId }))).id);
        await agent.owner.post('/v1/conversations/acme:c/turns', {
          queue: QUEUE,
          payload: 'no task',
        });
        await sleep(5);
        await (await agent.claim()).ack({ result: 'Gone' });

        const pages = [await list(client, { pageSize: 2 })];
        while (pages.at(-1).nextPageToken)
          pages.push(await list(client, { pageSize: 2, pageToken: pages.at(-1).nextPageToken }));
        assert.deepEqual(pages.map(idsOf), [[ids[0], ids[4]], [ids[3], ids[2]], [ids[1]]]);
        assert.deepEqual(
          pages.map((page) => page.totalSize),
          [5, 5, 5],
        );
        const [done] = pages[0].tasks;
        assert.equal(done.artifacts, undefined);

        for (const each of [client, await connect(agent.owner, agent.url, binding)]) {
          const contextId = each === client ? 'a' : 'acme:a';
          assert.deepEqual(idsOf(await list(each, { contextId })), [ids[0], ids[2]]);
          assert.deepEqual(idsOf(await list(each, { contextId, status: 'TASK_STATE_SUBMITTED' })), [
            ids[2],
          ]);
          assert.deepEqual(idsOf(await list(each, { status: 'TASK_STATE_REJECTED' })), []);
          const recent = await list(each, {
            statusTimestampAfter: done.status.timestamp,
            includeArtifacts: true,
            historyLength: 0,
          });
          assert.deepEqual(
            recent.tasks.map(({ artifacts, history }) => [textOf(artifacts[0].parts), history]),
            [['Gone', undefined]],
          );
        }
      },
    );

    scene(
      `${binding}: a cancel ends the stream and reaches the runner`,
      async ({ agent, client }) => {
        const stream = follow(client.sendMessageStream(sending(message('Plan'))));
        const turn = await agent.claim();
        const cancelled = await plain(client.cancelTask({ id: turn.id }));
        assert.equal(stateOf(cancelled), 'CANCELED');
        assert.deepEqual(await plain(client.cancelTask({ id: turn.id })), cancelled);
        await stream.ended;
        assert.equal(stream.states.at(-1), 'CANCELED');
        await assert.rejects(turn.write('more'), /409.*cancelled/);

        const { id } = await start(client, message('Plan again'));
        await (await agent.claim()).ack();
        await assert.rejects(client.cancelTask({ id }), { name: 'TaskNotCancelableError' });
      },
    );

    scene(
      `${binding}: only the owner sees an error's text, and a replay leaves the task failed`,
      async ({ agent, client }) => {
        const reply = send(client, message('Plan'));
        await (await agent.claim()).fail({ error: 'key sk-123 was refused', retry: false });
        const task = await reply;
        const { id } = task;
        assert.equal(stateOf(task), 'FAILED');
        assert.doesNotMatch(JSON.stringify([task, await list(client)]), /sk-123/);
        const own = await connect(agent.owner, agent.url, binding);
        assert.match(textOf((await plain(own.getTask({ id }))).status.message.parts), /sk-123/);

        const { deadLetterId } = await agent.owner.get(`/v1/turns/${id}`);
        await stack.admin.post(`/administration/coordinator/dead-letters/${deadLetterId}/replay`);
        const replayed = await agent.claim();
        await replayed.write('Too late');
        await replayed.ack({ result: 'Too late' });
        assert.deepEqual(await plain(client.getTask({ id })), task);
      },
    );

    scene(`${binding}: one party can reach nothing of another's`, async ({ agent, client }) => {
      const sent = message('Mine', { contextId: 'trip' });
      const { id } = await start(client, sent);
      await (await agent.claim()).suspend({ prompt: 'When?', forClient: true });
      const other = await connect(await agent.party('acme-2'), agent.url, binding);
      for (const taskId of [id, '1f0c3b52-6d0e-4c5a-9d55-0d6f1a2b3c4d']) {
        for (const attempt of [
          () => other.getTask({ id: taskId }),
          () => other.cancelTask({ id: taskId }),
          () => follow(other.resubscribeTask({ id: taskId })).ended,
          () => start(other, message('Now', { taskId })),
        ])
          await assert.rejects(attempt, { name: 'TaskNotFoundError' });
      }
      for (const contextId of ['', 'trip', 'acme:trip'])
        assert.equal((await list(other, { contextId })).totalSize, 0);
      assert.notEqual((await start(other, sent)).id, id);
      assert.equal(stateOf(await plain(client.getTask({ id }))), 'INPUT_REQUIRED');
    });

    scene(
      `${binding}: a stream and a blocking send end when their token is revoked`,
      async ({ agent, party, client }) => {
        const sent = message('Plan');
        const stream = follow(client.sendMessageStream(sending(sent)));
        const blocked = assert.rejects(send(client, sent));
        await stream.shows('');
        await agent.owner.delete(`/v1/tokens/${party.id}`);
        await Promise.all([assert.rejects(stream.ended, /revoked/), blocked]);
      },
    );
  });
}
