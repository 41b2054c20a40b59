// The package as `npm pack` makes it, installed in a project outside the checkout.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

import { SOURCE } from './library.mjs';

export const TOOLS = fileURLToPath(new URL('../../node_modules', import.meta.url));

/** Resolves to what the program printed, and fails unless it exits with 0. */
export async function run(cwd, [program, ...words], environment, timeout = 180_000) {
  const options = { cwd, env: { ...process.env, ...environment }, timeout, killSignal: 'SIGKILL' };
  const done = await promisify(execFile)(program, words, options).catch((error) =>
    assert.fail(`${error.message}${error.stdout}`),
  );
  return done.stdout;
}

/** Resolves to the project's folder. */
export async function install() {
  const folder = mkdtempSync(join(tmpdir(), 'restante-package-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  const [copy, app] = [join(folder, 'typescript'), join(folder, 'app')];
  cpSync(SOURCE, copy, { recursive: true, filter: (path) => !/\/(dist|node_modules)$/.test(path) });
  symlinkSync(TOOLS, join(copy, 'node_modules'));
  mkdirSync(app);
  writeFileSync(join(app, 'package.json'), '{}');
  const tarball = (await run(copy, ['npm', 'pack', '--silent'])).trim();
  await run(app, ['npm', 'install', '--offline', '--no-audit', join(copy, tarball)]);
  return app;
}
