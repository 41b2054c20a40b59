// Puts messages and turns into the states that the pages show, through the public API.

export const send = (agent, to, payload, more) =>
  agent.post('/v1/messages', { to, payload, ...more });

export const ask = (agent, from, to, payload) =>
  send(agent, to, payload, { from, kind: 'question' });

export const receive = async (agent, address, options = { max: 1 }) =>
  (await agent.post(`/v1/mailboxes/${encodeURIComponent(address)}/receive`, options)).messages;

export const submit = (agent, conversation, payload, more) =>
  agent.post(`/v1/conversations/${encodeURIComponent(conversation)}/turns`, { payload, ...more });

export const claim = async (agent, queue = 'default', options = {}) =>
  (await agent.post(`/v1/queues/${queue}/claim`, options)).turns;

export const settle = (agent, { receipt }, verb, body) =>
  agent.post(`/v1/leases/${receipt}/${verb}`, body);

export const record = (agent, turn, name, more) => settle(agent, turn, 'steps', { name, ...more });

export const call = (agent, turn, name, queue) =>
  settle(agent, turn, 'children', { name, payload: name, queue });

/** Makes any number of calls under one lease, in order. Each is a verb and its body. */
export async function settleAll(agent, { receipt }, calls) {
  for (let i = 0; i < calls.length; i += 500) {
    const requests = calls
      .slice(i, i + 500)
      .map(([verb, body]) => ({ method: 'POST', path: `/v1/leases/${receipt}/${verb}`, body }));
    const { replies } = await agent.post('/v1/batch', { calls: requests });
    const refused = replies.find(({ status }) => status >= 300);
    if (refused) throw new Error(JSON.stringify(refused));
  }
}

/** Submits a turn and fails it for good. No other turn may be waiting on its queue. */
export async function deadTurn(agent, conversation, error, payload = 'work', queue = 'default') {
  const turn = await submit(agent, conversation, payload, { queue });
  const [claimed] = await claim(agent, queue);
  await settle(agent, claimed, 'fail', { error, retry: false });
  return turn;
}

export const deadLetters = ({ stack, workspace }) =>
  stack.admin.get(`/administration/coordinator/dead-letters?source=all&workspace=${workspace}`);

export const range = (length) => Array.from({ length }, (_, i) => i);

/** Sends any number of messages, in the largest batches that the API takes. */
export async function sendAll(agent, messages) {
  const sent = [];
  for (let i = 0; i < messages.length; i += 500) {
    const batch = await agent.post('/v1/messages/batch', { messages: messages.slice(i, i + 500) });
    sent.push(...batch.messages);
  }
  return sent;
}
