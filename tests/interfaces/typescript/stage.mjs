// Runs turns on a server as the test kit runs them, so that one test can be held against both.

import { Kit } from './library.mjs';
import { chunksOf, collect } from './scene.mjs';

export const itemsOf = async (client, conversation, options) =>
  (await collect(client.transcript(conversation, options))).map(({ item }) => item);

export const outputOf = async (client, id) => chunksOf(await collect(client.output(id)));

export async function stepsOf(client, id) {
  const steps = await collect(client.steps(id, { limit: 500 }));
  const finished = steps.filter(({ name, endedAt }) => name && endedAt);
  return Object.fromEntries(finished.map(({ name, result }) => [name, result]));
}

export const inTheKit = {
  run: (handler, payload, options) => new Kit(handler, options).run(payload),
  resume: (run, handler, options) => new Kit(handler, options).resume(run),
};

export function onAServer({ client, closing, errors }) {
  let conversations = 0;
  const work = (queue, handler) => {
    const worker = client.work(queue, handler, { onError: (error) => errors.push(error) });
    return closing({ close: () => worker.stop({ graceSeconds: 0 }) });
  };

  /** Until it has ended, or waits for an answer that there is not. */
  async function play(id, answers) {
    for (let suspensionAfter = 0; ;) {
      const turn = await client.wait(id, { suspensionAfter });
      if (!turn.suspension) return turn;
      suspensionAfter = turn.suspension.number;
      const { prompt, questionId, until } = turn.suspension;
      if (until || prompt === undefined) continue;
      const { name } = (await collect(client.steps(id))).findLast((step) => 'prompt' in step);
      const answer = Array.isArray(answers) ? answers.shift() : answers[name];
      if (answer === undefined) return turn;
      if (!questionId) await client.resume(id, answer);
      else await client.answer(questionId, answer, { from: (await client.message(questionId)).to });
    }
  }

  async function outputSoFar(id) {
    const events = [];
    for await (const event of client.output(id))
      if (events.push(event) && event.type === 'suspended') break;
    return chunksOf(events);
  }

  async function resume({ id }, handler, { answers = {}, children = {} } = {}) {
    const handlers = Object.entries({ default: handler, ...children });
    const workers = handlers.map(([queue, each]) => work(queue, each));
    const turn = await play(id, structuredClone(answers));
    await Promise.all(workers.map((worker) => worker.close()));
    const all = await collect(client.transcript(turn.conversationId, { all: true, limit: 500 }));
    return {
      ...turn,
      output: await outputSoFar(id),
      items: all.filter(({ turnId }) => turnId === id).map(({ item }) => item),
      transcript: await itemsOf(client, turn.conversationId, { limit: 500 }),
      memory: (await client.conversation(turn.conversationId, { queue: 'default' })).memory,
      steps: await stepsOf(client, id),
      mail: await client.receive('task:mail'),
    };
  }

  async function run(handler, payload = null, { transcript, maxRetries, ...options } = {}) {
    const conversation = `c${++conversations}`;
    if (transcript) {
      const earlier = work('default', ({ append }) => transcript.forEach((item) => append(item)));
      await client.result((await client.submit(conversation, 0)).id);
      await earlier.close();
    }
    return resume(await client.submit(conversation, payload, { maxRetries }), handler, options);
  }

  return { run, resume };
}
