// The first promise of compatibility: a store that a release wrote opens whole, and work goes on.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { replayCalls, shortfalls } from './calls.mjs';
import { withChanges } from './changes.mjs';
import { DATABASES, findDamage, hasDump, readReleases, serveRelease } from './release.mjs';

/** The one thing that a move changes. */
const onPostgresql = (call) =>
  call.reply?.coordinatorType
    ? { ...call, reply: { ...call.reply, coordinatorType: 'postgresql' } }
    : call;

/** Some of the calls in `work` depend on earlier ones, so these steps share a stack. */
async function upgrade(t, release) {
  const { version, tokens, reads, work } = release;
  const stack = await serveRelease(release);
  t.after(() => stack.stop());
  const replay = (calls) => replayCalls(stack, tokens, calls);

  await t.test(`every read gives what ${version} gave`, async () => {
    assert.deepEqual(await replay(DATABASES ? reads.map(onPostgresql) : reads), []);
    assert.equal(findDamage(stack), '');
  });

  await t.test(`the tokens, receipts, keys and queues of ${version} go on working`, async () => {
    assert.deepEqual(await replay(work), []);
    assert.equal(findDamage(stack), '');
  });

  await t.test(`new work takes no id that ${version} gave out`, async () => {
    const { id } = await stack.agent.post('/v1/messages', { to: 'task:new', payload: 1 });
    const turn = await stack.agent.post('/v1/conversations/new/turns', { payload: 1 });
    for (const fresh of [id, turn.id]) assert.ok(!JSON.stringify(reads).includes(`"${fresh}"`));
  });

  await t.test(`a store that differs from that of ${version} is noticed`, async () => {
    const plain = reads.filter(({ path }) => /^\/v1\/(turns|messages)\/[^/]+$/.test(path));
    const faults = (await replay(plain)).join('\n');
    assert.match(faults, /the reply\.state is "completed", not "running"/);
    const spent = work.filter(({ path }) => path === '/v1/invites/redeem');
    assert.match((await replay(spent)).join('\n'), /the status is 410, not 201/);
  });
}

const where = DATABASES ? 'PostgreSQL' : 'SQLite';
for (const release of readReleases())
  test(`the store of ${release.version} opens whole on ${where}`, (t) =>
    upgrade(t, withChanges(release)));

for (const release of DATABASES ? readReleases().filter(hasDump) : [])
  test(`the PostgreSQL store of ${release.version} opens whole`, (t) =>
    upgrade(t, { ...withChanges(release), fromDump: true }));

test('a reply may gain a field, but may not lose or change anything', () => {
  const wanted = { turns: [{ id: 'turn-1', error: null }] };
  const faults = (turns) => shortfalls(wanted, { turns }, 'it');
  assert.deepEqual(faults([{ id: 'turn-1', error: null, group: 'new' }]), []);
  assert.deepEqual(faults([{ id: 'turn-1' }]), ['it.turns.0.error is undefined, not null']);
  assert.deepEqual(faults([{ id: 1, error: null }]), ['it.turns.0.id is 1, not "turn-1"']);
  assert.deepEqual(faults([]), ['it.turns has 0 entries, not 1']);
});
