// The installed package works in each runtime that it is said to, with its default timers.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { after, describe, it } from 'node:test';
import { fileURLToPath } from 'node:url';

import { build } from 'esbuild';
import workerd from 'workerd';

import { BUILD, startStack } from '../../support/stack.mjs';
import { install, run } from '../typescript/installed.mjs';
import { startRelay, startTinyproxy } from '../typescript/proxy.mjs';
import { inScene, range } from '../typescript/scene.mjs';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const fromConda = (name) => join(BUILD, 'runtimes/bin', name);

const RUNTIMES = {
  'this Node.js': [process.execPath],
  'Node.js 24': [fromConda('node')],
  Bun: [fromConda('bun')],
  Deno: [fromConda('deno'), 'run', '--allow-net', '--allow-read', '--allow-env'],
};

const app = await install();
for (const file of ['guest.mjs', 'edge.mjs']) copyFileSync(here(file), join(app, file));
copyFileSync(here('jest.cjs'), join(app, 'worker.test.js'));
const stack = await startStack({ 'coordinator.retry-backoff-seconds': 0 });

const settingsOf = ({ token }) => ({
  RESTANTE_URL: stack.url,
  RESTANTE_TOKEN: token,
  RESTANTE_CA_FILE: stack.caFile,
  HTTPS_PROXY: '',
  NO_PROXY: '',
  DENO_DIR: join(app, 'deno'),
  DENO_NO_UPDATE_CHECK: '1',
  DO_NOT_TRACK: '1',
});

/** Resolves to its URL. It is bundled under the conditions that Cloudflare's tools use. */
async function startWorkerd({ agent, closing }, date, platform) {
  const cwd = mkdtempSync(join(app, 'workerd-'));
  const conditions = ['workerd', 'worker', 'browser'];
  const [entryPoints, outfile] = [[join(app, 'edge.mjs')], join(cwd, 'edge.js')];
  await build({ entryPoints, outfile, bundle: true, format: 'esm', conditions, platform });
  writeFileSync(
    join(cwd, 'config.capnp'),
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "edge")],
      services = [
        (name = "edge", worker = (
          modules = [(name = "edge.js", esModule = embed "edge.js")],
          compatibilityDate = "${date}",
          bindings = [
            (name = "URL", text = "${stack.url.replace('127.0.0.1', 'localhost')}"),
            (name = "TOKEN", text = "${agent.token}"),
          ],
        )),
        (name = "internet", network = (
          allow = ["local"],
          tlsOptions = (trustedCertificates = [${JSON.stringify(readFileSync(stack.caFile, 'utf8'))}]),
        )),
      ],
    );`,
  );
  const stdio = ['ignore', 'inherit', 'inherit', 'pipe'];
  const child = spawn(workerd.default, ['serve', 'config.capnp', '--control-fd=3'], { cwd, stdio });
  closing({ close: () => child.kill('SIGKILL') });
  const [listening] = await once(child.stdio[3], 'data');
  return `http://127.0.0.1:${JSON.parse(listening).port}`;
}

describe('the TypeScript library', { concurrency: true }, () => {
  after(() => stack.stop());
  const test = (name, options, body) =>
    it(name, { timeout: 240_000, ...options }, () => inScene(stack, body));

  for (const [name, command] of Object.entries(RUNTIMES)) {
    const skip = !existsSync(command[0]) && 'micromamba has not installed it';

    test(`in ${name}, outlives silent connections`, { skip }, async ({ agent, closing }) => {
      const relay = closing(await startRelay(stack));
      const silencer = closing(createServer((_, reply) => reply.end(relay.silence())));
      await once(silencer.listen(0, '127.0.0.1'), 'listening');
      const words = [...command, 'guest.mjs', `http://127.0.0.1:${silencer.address().port}`];
      const said = await run(
        app,
        words,
        { ...settingsOf(agent), RESTANTE_URL: relay.url },
        120_000,
      );
      assert.equal(said, 'done\n');
    });

    test(`in ${name}, goes through HTTPS_PROXY`, { skip }, async ({ agent, closing }) => {
      const proxy = closing(await startTinyproxy(stack));
      const said = await run(
        app,
        [...command, 'guest.mjs'],
        { ...settingsOf(agent), HTTPS_PROXY: proxy.url },
        120_000,
      );
      assert.deepEqual([said, proxy.tunnels() > 0], ['done\n', true]);
    });
  }

  // Since October 2024 workerd lets one request resolve another's promise.
  for (const [date, platform, kind] of [
    ['2024-01-01', 'browser', 'given'],
    ['2026-12-01', 'browser', 'given'],
    ['2026-12-01', 'node', 'asked'],
  ])
    test(
      `in workerd of ${date}, bundled for ${platform}, serves requests side by side`,
      {},
      async (scene) => {
        scene.work(({ payload, write }) => (write(payload), 'done'), { concurrency: 20 });
        const url = await startWorkerd(scene, date, platform);
        for (const round of range(3)) {
          const names = range(20).map((n) => `${kind}-${round}-${n}`);
          const replies = names.map(async (name) => (await fetch(`${url}/${name}`)).text());
          assert.deepEqual(
            await Promise.all(replies),
            names.map((name) => `[["${name}"],"done"]`),
          );
        }
      },
    );

  test('in Jest, is required as CommonJS and leaves nothing open', {}, async ({ agent }) => {
    const jest = [
      here('node_modules/.bin/jest'),
      '--runInBand',
      `--cacheDirectory=${app}/jest`,
      '--json',
    ];
    assert.equal(JSON.parse(await run(app, jest, settingsOf(agent))).numPassedTests, 1);
  });
});
