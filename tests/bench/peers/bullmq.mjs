// BullMQ has no order within a conversation, so here the conversation is only the job's name.
// It has no steps either.

import { Queue, QueueEvents, Worker } from 'bullmq';

export async function open({ handle, onCompleted, concurrency, port, password }) {
  const connection = { host: '127.0.0.1', port, password };
  const queue = new Queue('default', { connection });
  const worker = new Worker('default', (job) => handle(job.data), { connection, concurrency });
  worker.on('completed', onCompleted);
  // Opened late, so that the rate does not pay for it. It starts from just before then, since it
  // would otherwise miss a job that ends while it connects.
  let events;
  const listen = () =>
    (events ??= new QueueEvents('default', { connection, lastEventId: `${Date.now() - 1}-0` }));
  return {
    submit: (conversation, payload) => queue.add(conversation, payload),
    ask: async (conversation, payload) =>
      (await queue.add(conversation, payload)).waitUntilFinished(listen()),
    countCompleted: () => queue.getCompletedCount(),
    stop: () => Promise.all([worker, queue, events].map((each) => each.close())),
  };
}
