// examples/chat, started by its own `npm start` in a copy that has the tests' packages.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { eventually } from '../../support/stack.mjs';

const inCheckout = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));
const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

function install(folder) {
  const source = inCheckout('examples/chat');
  cpSync(source, folder, { recursive: true, filter: (path) => !path.endsWith('/node_modules') });
  mkdirSync(join(folder, 'node_modules/@types'), { recursive: true });
  symlinkSync(inCheckout('tests/node_modules/.bin'), join(folder, 'node_modules/.bin'));
  const { dependencies, devDependencies } = manifestIn(source);
  for (const [name, wanted] of Object.entries({ ...dependencies, ...devDependencies })) {
    const linked = wanted.split('file:')[1];
    const found = linked ? join(source, linked) : inCheckout(`tests/node_modules/${name}`);
    assert.ok(linked || manifestIn(found).version === wanted, `the tests lack ${name} ${wanted}`);
    symlinkSync(found, join(folder, 'node_modules', name));
  }
}

/** Resolves to `{url, stop}`. */
export async function startChat(stack, environment) {
  const cwd = mkdtempSync(join(stack.dir, 'chat-'));
  install(cwd);
  const env = { PATH: process.env.PATH, RESTANTE_DIR: stack.dir, PORT: 0, ...environment };
  const npm = spawn('npm', ['start', '--no-update-notifier'], { cwd, env, detached: true });
  const closed = once(npm, 'close');
  let output = '';
  for (const pipe of [npm.stdout, npm.stderr]) pipe.on('data', (text) => (output += text));
  await eventually(() => assert.ok(output.includes('http://') || npm.exitCode !== null, output));
  return {
    url: /http:\S+/.exec(output)?.[0] ?? assert.fail(output),
    async stop() {
      process.kill(-npm.pid, 'SIGINT');
      await closed;
      assert.doesNotMatch(output, /Error/);
    },
  };
}
