// A folder of releases/, and a stack that serves a copy of its store.

import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';

import { startStack } from '../../support/stack.mjs';

export const RELEASES = fileURLToPath(new URL('releases', import.meta.url));

export const storeFiles = (folder) =>
  readdirSync(folder).filter((file) => /^restante\.db(-wal|-shm)?(\.gz)?$/.test(file));

export function readRelease(folder) {
  const text = (file) => readFileSync(join(folder, file), 'utf8');
  const lines = (file) => text(file).trimEnd().split('\n');
  const calls = (file) => lines(file).map((line) => JSON.parse(line));
  return {
    ...JSON.parse(text('release.json')),
    folder,
    names: lines('names.txt'),
    reads: calls('reads.jsonl'),
    work: calls('work.jsonl'),
  };
}

export const readReleases = () =>
  readdirSync(RELEASES).map((version) => readRelease(join(RELEASES, version)));

/** Empty ones that migrated.c has made, two for each release. */
export const DATABASES = process.env.TEST_DATABASES?.trim().split(' ');

export const DUMP = 'postgresql.sql.gz';

export const hasDump = ({ folder }) => existsSync(join(folder, DUMP));

export function migrate({ dir, build }, url) {
  const env = { ...process.env, RESTANTE_STORE_URL: url };
  execFileSync(join(build, 'restante'), ['migrate', '--db', join(dir, 'restante.db')], { env });
}

/** As the database that it was, so that the store sees no failover. */
function restore(folder, url) {
  const input = `${gunzipSync(readFileSync(join(folder, DUMP)))}
    RESET search_path; UPDATE store_format SET history = present_history();`;
  execFileSync('psql', ['-Xq', '-v', 'ON_ERROR_STOP=1', url], { input });
}

function useDatabase(stack, url, clockOffset) {
  for (const file of storeFiles(stack.dir)) rmSync(join(stack.dir, file));
  const clock = process.env.TEST_DATABASE_CLOCK ?? '';
  writeFileSync(clock, BigInt64Array.of(BigInt(clockOffset)), { flag: 'r+' });
  stack.useDatabase(url);
}

/** The stack's clock starts from the moment at which the store was last written. */
export async function serveRelease({ folder, settings, tokens, writtenAt, fromDump }, build) {
  // The first start makes a certificate that is valid by the real clock, which is the client's.
  const stack = await startStack(settings, { build, movableClock: true });
  await stack.halt();
  for (const file of storeFiles(stack.dir)) rmSync(join(stack.dir, file));
  for (const file of storeFiles(folder))
    writeFileSync(join(stack.dir, file.slice(0, -3)), gunzipSync(readFileSync(join(folder, file))));
  for (const name of ['admin', 'agent'])
    writeFileSync(join(stack.dir, `${name}.token`), `${tokens[name]}\n`);
  if (DATABASES) {
    const url = DATABASES.pop();
    if (fromDump) restore(folder, url);
    else migrate(stack, url);
    useDatabase(stack, url, writtenAt - Date.now());
  }
  stack.shiftClock(writtenAt - Date.now());
  await stack.start();
  return stack;
}

/** What `restante check` has against the stack's store, or '' if nothing. */
export function findDamage(stack) {
  const command = ['check', '--db', stack.storeUrl ?? join(stack.dir, 'restante.db')];
  const run = spawnSync(join(stack.build, 'restante'), command, { encoding: 'utf8' });
  return run.status === 0 ? '' : `status ${run.status}: ${run.stdout}${run.stderr}`;
}
