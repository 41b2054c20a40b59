// Jest loads modules its own way, and in a realm of its own.

/* global expect, test */
const { readFileSync } = require('node:fs');
const { Restante } = require('restante');
const { Kit } = require('restante/testing');

test('a worker runs a turn', async () => {
  const client = new Restante();
  const handler = ({ attempt, lastError, payload }) =>
    attempt === 1 ? readFileSync('/none') : structuredClone({ lastError, payload });
  const worker = client.work('default', handler, { onError() {} });
  const { id } = await client.submit('c', { at: [1] });
  expect(await client.result(id)).toEqual({
    lastError: expect.stringMatching(/^Error: ENOENT/),
    payload: { at: [1] },
  });
  await worker.stop();
  const kit = new Kit((turn) => turn.step('copy', () => turn.payload));
  expect((await kit.crashTest({ at: [1] })).result).toEqual({ at: [1] });
}, 60_000);
