// The names that Restante declares with no server: in its OpenAPI file, and in what its programs
// print for --help and --check-config. Each name is a line that starts with its kind.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

const DAEMONS = ['restanted', 'restante-sweeper'];

/** Runs a built program with `variables` as the only ones that configure it. */
export function run(build, [program, ...args], variables = {}) {
  const env = { PATH: process.env.PATH, ...variables };
  return spawnSync(join(build, program), args, { env, encoding: 'utf8' });
}

function printed(build, ...command) {
  const { status, stdout, stderr } = run(build, command);
  assert.equal(status, 0, `${command.join(' ')}: ${stderr}`);
  return stdout;
}

const resolve = (root, node) =>
  node.$ref
    ?.split('/')
    .slice(1)
    .reduce((parent, key) => parent[key], root) ?? node;

/** The fields and values in a JSON Schema. A request's field must also stay optional. */
export function* schemaNames(root, node, place, isRequest) {
  const schema = resolve(root, node);
  for (const value of schema.enum ?? []) yield `${place} = ${value}`;
  for (const variant of ['allOf', 'anyOf', 'oneOf'].flatMap((key) => schema[key] ?? []))
    yield* schemaNames(root, variant, place, isRequest);
  if (schema.items) yield* schemaNames(root, schema.items, `${place}[]`, isRequest);
  for (const [name, field] of Object.entries(schema.properties ?? {})) {
    yield `${place}.${name}`;
    if (isRequest && !schema.required?.includes(name)) yield `${place}.${name} is optional`;
    yield* schemaNames(root, field, `${place}.${name}`, isRequest);
  }
}

function* bodyNames(document, body, place, isRequest) {
  const schema = resolve(document, body).content?.['application/json']?.schema;
  if (schema) yield* schemaNames(document, schema, place, isRequest);
}

function* operationNames(document, route, { parameters = [], requestBody = {}, responses }) {
  yield `route ${route}`;
  for (const parameter of parameters.map((node) => resolve(document, node))) {
    if (parameter.in === 'path') continue;
    const place = `request ${route} ${parameter.in}.${parameter.name}`;
    yield place;
    if (!parameter.required) yield `${place} is optional`;
    yield* schemaNames(document, parameter.schema, place, true);
  }
  yield* bodyNames(document, requestBody, `request ${route} body`, true);
  for (const [status, response] of Object.entries(responses)) {
    if (!status.startsWith('2')) continue;
    yield `reply ${route} ${status}`;
    yield* bodyNames(document, response, `reply ${route} ${status} body`, false);
  }
}

/** No client sees what a path's parameters are called, so their names are left out. */
export function* apiNames(document) {
  for (const [path, methods] of Object.entries(document.paths)) {
    for (const [method, operation] of Object.entries(methods)) {
      const route = `${method.toUpperCase()} ${path.replace(/{\w+}/g, '{}')}`;
      yield* operationNames(document, route, operation);
    }
  }
  yield* bodyNames(document, document.paths['/v1/messages'].post.responses['4XX'], 'error body');
  yield `cookie ${document.components.securitySchemes.cookie.name}`;
}

function* flagNames(build, ...command) {
  yield `command ${command.join(' ')}`;
  const help = printed(build, ...command, '--help');
  for (const [, flag, choices] of help.matchAll(/^ {2}(--[a-z-]+)(?: ([a-z-]+\|\S+))?/gm)) {
    const place = `flag ${command.join(' ')} ${flag}`;
    yield place;
    for (const choice of choices?.split('|') ?? []) yield `${place} = ${choice}`;
  }
}

export function* commandNames(build) {
  for (const program of ['restante', ...DAEMONS]) {
    yield* flagNames(build, program);
    if (run(build, [program, '--version']).status === 0) yield `flag ${program} --version`;
  }
  const overview = printed(build, 'restante', '--help');
  for (const [, command] of overview.matchAll(/^ {2}([a-z][a-z-]*(?: [a-z-]+)?)(?: {2}|$)/gm))
    yield* flagNames(build, 'restante', ...command.split(' '));
}

/** The keys and variables that may set `key`. Only those that prove to are listed. */
function spellingsOf(key) {
  const variable = key.toUpperCase().replace(/[.-]/g, '_');
  const variables = ['RESTANTE', 'EDDI', 'AGENTPEER'].map((prefix) => `${prefix}_${variable}`);
  if (key === 'bus.timeout-seconds') variables.push('AGENTPEER_DEP_REDIS_SOCKET_SECONDS');
  return { keys: [key, `eddi.${key}`], variables };
}

export function* settingNames(build) {
  const check = ['restanted', '--check-config'];
  for (const [, key] of printed(build, ...check).matchAll(/^(\S+) =/gm)) {
    // A setting that cannot be 7 is known by the refusal, which names it.
    const sets = ({ stdout, stderr }) =>
      stdout.split('\n').includes(`${key} = 7`) || stderr.includes(`: ${key} `);
    const { keys, variables } = spellingsOf(key);
    for (const name of keys)
      if (sets(run(build, [...check, '--set', `${name}=7`]))) yield `setting ${name}`;
    for (const name of variables)
      if (sets(run(build, check, { [name]: '7' }))) yield `variable ${name}`;
  }
}
