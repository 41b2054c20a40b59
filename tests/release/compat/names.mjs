// The second promise of compatibility: no name that a release had goes away.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';

import { BUILD } from '../../support/stack.mjs';
import { readReleases } from './release.mjs';
import { readOpenApi, surfaceOf } from './surface.mjs';
import { apiNames } from './surface_declared.mjs';

const SOURCE = fileURLToPath(new URL('../../..', import.meta.url));
const today = await surfaceOf(SOURCE, BUILD);

function gone(before, after) {
  const kept = new Set(after);
  return [...before].filter((name) => !kept.has(name));
}

for (const { version, names } of readReleases())
  test(`every name of ${version} is still there`, () => assert.deepEqual(gone(names, today), []));

test('a lost route or field is noticed, and so is a field that becomes required', () => {
  const changed = readOpenApi(SOURCE);
  const { NewMessage, Turn } = changed.components.schemas;
  delete changed.paths['/v1/logout'];
  delete Turn.properties.deadLetterId;
  NewMessage.required.push('from');
  const lost = gone(apiNames(readOpenApi(SOURCE)), apiNames(changed));
  for (const name of [
    'route POST /v1/logout',
    'reply GET /v1/turns/{} 200 body.deadLetterId',
    'request POST /v1/messages body.from is optional',
  ])
    assert.ok(lost.includes(name), name);
});
