// Every name that a user's program can depend on, found from outside the product.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { parse } from 'yaml';

import { openStream } from '../../support/sse.mjs';
import { startStack } from '../../support/stack.mjs';
import { readSeries, readView, rpcRequest } from './calls.mjs';
import { playScene, SETTINGS, WORKSPACES } from './scene.mjs';
import { claim, settle, submit } from './scene_kit.mjs';
import { apiNames, commandNames, run, schemaNames, settingNames } from './surface_declared.mjs';

async function toolNames({ agent }) {
  const { result } = await agent.post('/mcp', rpcRequest('tools/list', {}));
  return result.tools.flatMap(({ name, inputSchema }) => [
    `tool ${name}`,
    ...schemaNames(inputSchema, inputSchema, `tool ${name} arguments`, true),
  ]);
}

/** Each variable of the CLI is listed if a command that depends on it succeeds. */
function clientVariables({ build, dir, url, caFile, agent }) {
  const server = { RESTANTE_URL: url, RESTANTE_CA_FILE: caFile };
  const trials = [
    [['whoami'], { RESTANTE_DIR: dir }],
    [['whoami'], { ...server, RESTANTE_TOKEN: agent.token }],
    [['whoami'], { ...server, RESTANTE_TOKEN_FILE: join(dir, 'agent.token') }],
    [['receive'], { RESTANTE_DIR: dir, RESTANTE_ADDRESS: 'task:nobody' }],
  ];
  return trials
    .filter(([command, variables]) => run(build, ['restante', ...command], variables).status === 0)
    .flatMap(([, variables]) => Object.keys(variables).map((name) => `variable ${name}`));
}

/** What `restante work` tells its program, about a turn and about a team's message. */
async function runnerVariables({ build, dir, agent }) {
  const links = { from: 'task:a', replyTo: 'task:b', inReplyTo: 'elsewhere-7' };
  await agent.put('/v1/teams/team:env', { members: ['task:env'], fanout: 'all' });
  await agent.post('/v1/messages', { to: 'team:env', payload: 1, ...links });
  const id = await submit(agent, 'env', { group: 'env', replyTo: 'task:b' });
  await settle(agent, await claim(agent, 'env'), 'suspend');
  await agent.post(`/v1/turns/${id}/resume`);
  return Object.entries({ '--queue': 'env', '--mailbox': 'task:env' }).flatMap((source) => {
    const work = ['restante', 'work', ...source, '--until-empty', '--', 'sh', '-c', 'env >&2'];
    const { stderr } = run(build, work, { RESTANTE_DIR: dir });
    return stderr.match(/RESTANTE_\w+(?==)/g).map((name) => `variable work ${source[0]} ${name}`);
  });
}

function frameNames(stream, frames) {
  return frames.flatMap(({ event, data }) => {
    if (!event) return [];
    const fields = Object.keys(typeof data === 'string' ? JSON.parse(data) : data);
    return ['', ...fields.map((field) => ` data.${field}`)].map(
      (f) => `event ${stream} ${event}${f}`,
    );
  });
}

async function loggedEvents({ admin }) {
  const frames = [];
  for (const workspace of WORKSPACES)
    frames.push(...(await readView(admin, `/v1/view/events?after=0&workspace=${workspace}`)));
  return frameNames('view', frames);
}

/** Every frame of a turn's output. A chunk's members are the runner's own, so it has none. */
async function outputEvents({ agent }) {
  const id = await submit(agent, 'frames');
  const output = await openStream(agent, `/v1/turns/${id}/output`);
  const sent = (name) => output.until(({ event }) => event === name);
  const first = await claim(agent, 'frames');
  await settle(agent, first, 'output', { chunks: [{}] });
  await sent('chunk');
  await settle(agent, first, 'release');
  const second = await claim(agent, 'frames');
  await sent('reset');
  const question = { prompt: 'Go on?', choices: ['yes'], to: 'human:frames', seconds: 600 };
  const { questionId } = await settle(agent, second, 'suspend', question);
  await sent('suspended');
  await agent.delete(`/v1/messages/${questionId}`);
  await settle(agent, await claim(agent, 'frames'), 'ack', { result: 1 });
  await sent('end');
  return frameNames('output', output.frames);
}

/** The frames that are in no log: the operators' stream, a channel, and news of the bus. */
async function liveEvents(stack) {
  const { admin, agent } = stack;
  const tail = await openStream(admin, '/administration/coordinator/stream');
  const channel = await openStream(agent, '/v1/mailboxes/task:channel/channel');
  const sent = (stream, name) => stream.until(({ event }) => event === name);

  await agent.post('/v1/messages', { to: 'task:channel', payload: 1 });
  await sent(channel, 'message');
  await agent.post('/v1/conversations/tail/turns', { payload: 1, queue: 'tail' });
  await agent.post('/v1/conversations/tail/turns', { payload: 2, queue: 'tail', maxRetries: 1 });
  const failure = ['fail', { error: 'no', delaySeconds: 0 }];
  for (const [verb, body] of [['ack'], failure, failure]) {
    const { turns } = await agent.post('/v1/queues/tail/claim', { waitSeconds: 60 });
    await agent.post(`/v1/leases/${turns[0].receipt}/${verb}`, body);
  }
  await sent(tail, 'task_dead_lettered');

  stack.signal('sweeper', 'SIGKILL');
  await sent(tail, 'system.recovered');
  await sent(channel, 'system.recovered');
  await admin.put('/administration/freeze', { frozen: true });
  await sent(channel, 'reconnect');
  tail.close();
  return [...frameNames('coordinator', tail.frames), ...frameNames('channel', channel.frames)];
}

async function servedNames(build) {
  const stack = await startStack(SETTINGS, { build, movableClock: true });
  try {
    await playScene(stack);
    await stack.admin.put('/administration/freeze', { frozen: false });
    return [
      ...Object.keys(await readSeries(stack.admin)).map((series) => `metric ${series}`),
      ...(await toolNames(stack)),
      ...(await loggedEvents(stack)),
      ...clientVariables(stack),
      ...(await runnerVariables(stack)),
      ...(await outputEvents(stack)),
      ...(await liveEvents(stack)),
    ];
  } finally {
    await stack.stop();
  }
}

export const readOpenApi = (source) =>
  parse(readFileSync(join(source, 'docs/openapi.yaml'), 'utf8'));

/** The sorted names of the checkout `source`, whose programs are in `build`. */
export async function surfaceOf(source, build) {
  const declared = [
    ...apiNames(readOpenApi(source)),
    ...commandNames(build),
    ...settingNames(build),
  ];
  return [...new Set([...declared, ...(await servedNames(build))])].sort();
}
