// A turn is a workflow that is started directly. That skips DBOS's queues, and with them their
// polling and any order within a conversation.

import { DBOS } from '@dbos-inc/dbos-sdk';

export async function open({ handle, onCompleted, port, password }) {
  const step = (name, work) => DBOS.runStep(work, { name });
  const turn = DBOS.registerWorkflow((payload) => handle(payload, step), { name: 'turn' });
  DBOS.setConfig({
    name: 'bench',
    systemDatabaseUrl: `postgresql://bench:${password}@127.0.0.1:${port}/dbos_${process.pid}?sslmode=disable`,
    systemDatabasePoolSize: 32,
    runAdminServer: false,
    logLevel: 'error',
  });
  await DBOS.launch();
  return {
    async submit(conversation, payload) {
      (await DBOS.startWorkflow(turn)(payload)).getResult().then(onCompleted);
    },
    ask: (conversation, payload) => turn(payload),
    countCompleted: async () =>
      (await DBOS.listWorkflows({ status: 'SUCCESS', loadInput: false, loadOutput: false })).length,
    stop: () => DBOS.shutdown(),
  };
}
