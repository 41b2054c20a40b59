// The reading of server-sent events, however the network cuts them.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { transform } from 'esbuild';

const source = readFileSync(new URL('../../../clients/typescript/src/sse.ts', import.meta.url));
const { code } = await transform(source, { loader: 'ts' });
const { readFrames } = await import(`data:text/javascript;base64,${btoa(code)}`);

async function dataOf(pieces) {
  const found = [];
  for await (const frame of readFrames(pieces)) found.push(frame.data);
  return found;
}

test('frames are the same wherever the stream is cut', async () => {
  const stream = 'data: a\n\ndata: b\ndata: c\n\ndata: cut short\n';
  for (let at = 0; at <= stream.length; at++)
    assert.deepEqual(await dataOf([stream.slice(0, at), '', stream.slice(at)]), ['a', 'b\nc']);
  assert.deepEqual(await dataOf([...stream]), ['a', 'b\nc']);
});

test('a long frame is not read again for each of its pieces', async ({ mock }) => {
  const pieces = ['data:', ...Array(1000).fill('x'.repeat(1000)), '\n\n'];
  const split = mock.method(String.prototype, 'split');
  const [data] = await dataOf(pieces);
  const read = split.mock.calls.reduce((sum, call) => sum + call.this.length, 0);
  assert.equal(data.length, 1e6);
  assert.ok(read >= 1e6 && read < 3e6, `${read} characters were split`);
});
