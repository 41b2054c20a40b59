// An agent, its runner's calls, and the official A2A client.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:https';
import { Readable } from 'node:stream';

import { SendMessageRequest, StreamResponse, Task } from '@a2a-js/sdk';
import {
  ClientFactory,
  DefaultAgentCardResolver,
  JsonRpcTransportFactory,
  RestTransportFactory,
} from '@a2a-js/sdk/client';

import { eventually } from '../../support/stack.mjs';

export const BINDINGS = ['JSONRPC', 'HTTP+JSON'];
export const QUEUE = 'travel';

/** Node's own fetch cannot be given a certificate to trust once the process has started. */
export function fetchAs({ stack, token }) {
  return async (url, { method = 'GET', headers, body, signal } = {}) => {
    const sent = { ...(token && { Authorization: `Bearer ${token}` }), ...headers };
    const outgoing = request(url, { method, headers: sent, agent: stack.connections, signal });
    outgoing.end(body);
    const [reply] = await once(outgoing, 'response');
    return new Response(Readable.toWeb(reply), {
      status: reply.statusCode,
      headers: reply.headers,
    });
  };
}

/** The official client, which is given only a URL and the caller's token. */
export async function connect(caller, url, binding) {
  const options = { fetchImpl: fetchAs(caller) };
  const factory = new ClientFactory({
    transports: [new JsonRpcTransportFactory(options), new RestTransportFactory(options)],
    preferredTransports: [binding],
    cardResolver: new DefaultAgentCardResolver(options),
  });
  const client = await factory.createFromUrl(url);
  assert.equal(client.transport.protocolName, binding);
  return client;
}

/** A queue with a card, in a workspace of its own. */
export async function newAgent(stack, card = {}) {
  const owner = await stack.workspace();
  const { url } = await owner.put(`/v1/queues/${QUEUE}/card`, card);
  return {
    owner,
    url,
    path: new URL(url).pathname.slice(0, -1),
    /** An outside party, whose contexts are under `name:`. */
    async party(name = 'acme') {
      const fields = { queue: QUEUE, conversationPrefix: `${name}:` };
      const { id, token } = await owner.post('/v1/tokens', fields);
      return Object.assign(stack.caller(token), { id });
    },
    /** The next turn, with a function for each lease verb. */
    async claim(fields = {}) {
      const { turns } = await owner.post(`/v1/queues/${QUEUE}/claim`, {
        waitSeconds: 60,
        ...fields,
      });
      const verb = (name) => (body) => owner.post(`/v1/leases/${turns[0].receipt}/${name}`, body);
      const write = (...chunks) => verb('output')({ chunks });
      return { ...turns[0], write, ack: verb('ack'), fail: verb('fail'), suspend: verb('suspend') };
    },
  };
}

/** A Message in A2A's JSON. `content` is a text, or a list of parts. */
export const message = (content, more) => ({
  messageId: randomUUID(),
  role: 'ROLE_USER',
  parts: typeof content === 'string' ? [{ text: content }] : content,
  ...more,
});

export const sending = (sent, configuration) =>
  SendMessageRequest.fromJSON({ message: sent, configuration });

/** The SDK's form of a task, as A2A's JSON again. */
export const plain = async (task) => Task.toJSON(await task);

export const send = (client, sent) => plain(client.sendMessage(sending(sent)));

export const start = (client, sent) =>
  plain(client.sendMessage(sending(sent, { returnImmediately: true })));

export const stateOf = (task) => task.status.state.replace('TASK_STATE_', '');
export const textOf = (parts = []) => parts.map((part) => part.text).join('');

/** Reads a stream as an A2A client should, and keeps the task's artifact up to date. */
export function follow(stream) {
  const seen = { events: [], states: [], parts: [] };
  const read = async () => {
    for await (const response of stream) {
      const event = StreamResponse.toJSON(response);
      const { task, statusUpdate, artifactUpdate: update } = event;
      assert.equal(Boolean(task), seen.events.length === 0, 'only the first event is the task');
      seen.events.push(event);
      if (task) Object.assign(seen, { task, parts: task.artifacts?.[0].parts ?? [] });
      if (update) seen.parts = [...(update.append ? seen.parts : []), ...update.artifact.parts];
      else seen.states.push(stateOf(task ?? statusUpdate));
    }
  };
  seen.ended = read();
  seen.ended.catch(() => {}); // a test that expects the failure may look only later
  seen.shows = (text) => eventually(() => assert.equal(seen.task && textOf(seen.parts), text));
  return seen;
}
