// The package installs outside the checkout, and its README is true of what is installed.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';

import { startStack } from '../support/stack.mjs';
import { TOOLS, install, run } from './installed.mjs';
import { Restante, SOURCE } from './library.mjs';

const app = await install();
const readme = readFileSync(join(SOURCE, 'README.md'), 'utf8');

const blocks = (language, page = readme) =>
  [...page.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm'))].map(
    ([, code]) => code,
  );

const tsc = (flags) =>
  run(app, [
    `${TOOLS}/.bin/tsc`,
    ...flags.split(' '),
    '--strict',
    '--types',
    'node',
    '--typeRoots',
    `${TOOLS}/@types`,
  ]);

it("runs the README's first example", async (test) => {
  const stack = await startStack();
  test.after(() => stack.stop());
  writeFileSync(join(app, 'hello.mjs'), blocks('js')[0]);
  const environment = { RESTANTE_DIR: stack.dir, RESTANTE_URL: '', RESTANTE_TOKEN: '' };
  assert.equal(await run(app, ['node', 'hello.mjs'], environment), blocks('text')[0]);

  // A worker that is refused must not die in silence when nobody awaits it.
  const refused =
    "import { Restante } from 'restante'; new Restante({ token: 'x' }).work('q', () => {});";
  writeFileSync(join(app, 'refused.mjs'), refused);
  await assert.rejects(run(app, ['node', 'refused.mjs'], environment), /unauthenticated/);
});

it("runs the worker of the project's README, which is killed while it waits", async (test) => {
  const stack = await startStack();
  const page = readFileSync(join(SOURCE, '../../README.md'), 'utf8');
  writeFileSync(join(app, 'worker.mjs'), blocks('js', page)[0]);
  const env = { ...process.env, RESTANTE_DIR: stack.dir, RESTANTE_URL: '', RESTANTE_TOKEN: '' };
  const start = () => spawn('node', ['worker.mjs'], { cwd: app, env, stdio: 'inherit' });
  let worker = start();
  test.after(() => {
    worker.kill();
    return stack.stop();
  });

  const client = new Restante({ dir: stack.dir });
  const { id } = await client.submit('ada', 'order 7', { queue: 'refunds' });
  assert.equal((await client.wait(id, { suspensionAfter: 0 })).suspension.prompt, 'Refund it?');
  worker.kill('SIGKILL');
  worker = start();
  await client.resume(id, 'yes');
  assert.equal(await client.result(id), 'Refunded');
  assert.deepEqual((await client.conversation('ada')).memory, { refunded: 'order 7' });
});

it("has declarations that take the README's examples, and refuse mistakes", async () => {
  const source = `import { DoNotRetry, Restante, RetryLater } from 'restante';
    const client = new Restante();
    ${blocks('ts')
      .map((code) => `{${code}}`)
      .join('\n')}
    // @ts-expect-error
    await client.submit('c', 1, { ifBusy: 'shout' });
    // @ts-expect-error
    (await client.turn('turn-1')).receipt;
    // @ts-expect-error
    await client.call('getTurn', {});`;
  writeFileSync(join(app, 'examples.mts'), source);
  await tsc('--noEmit --skipLibCheck --module nodenext --lib es2023 examples.mts');
});

it('is compiled and run as CommonJS, beside its copy as a module', async (test) => {
  const stack = await startStack();
  test.after(() => stack.stop());
  writeFileSync(join(app, 'module.mjs'), "export { DoNotRetry } from 'restante';");
  const source = `import { EndedError, Restante } from 'restante';
    const client = new Restante();
    const imported = eval("import('./module.mjs')");
    const worker = client.work('default', async () => { throw new (await imported).DoNotRetry('no'); }, { onError() {} });
    client.submit('c', 0).then(({ id }) => client.result(id)).catch((error) => {
      console.log(error instanceof EndedError && error.message.split('\\n')[0]);
      return worker.stop();
    });`;
  writeFileSync(join(app, 'old.ts'), source);
  // The first knows nothing of a package's `exports`, and the second refuses to require a module.
  await tsc('--module commonjs --target es2020 old.ts');
  await tsc('--module node16 --noEmit --skipLibCheck old.ts');
  const environment = { RESTANTE_DIR: stack.dir, RESTANTE_URL: '', RESTANTE_TOKEN: '' };
  assert.match(await run(app, ['node', 'old.js'], environment), /is dead: DoNotRetry: no\n$/);
});

it('names each method in the README', () => {
  const { admin } = new Restante({ url: 'https://127.0.0.1', token: 'unused' });
  const prototypes = [Object.getPrototypeOf(Restante).prototype, Object.getPrototypeOf(admin)];
  const names = prototypes
    .flatMap(Object.getOwnPropertyNames)
    .filter((name) => name !== 'constructor');
  assert.deepEqual(
    names.filter((name) => !new RegExp(`\`(client\\.)?${name}[\`(]`).test(readme)),
    [],
  );
});
