// The agent: one turn is one reply.

import { type ModelMessage, type ToolApprovalResponse, stepCountIs, streamText, tool } from 'ai';
import type { Restante, RunningTurn } from 'restante';
import { z } from 'zod';

import { scriptedModel } from './scripted-model.js';

// The line to change: any model of the AI SDK, such as anthropic('claude-sonnet-4-5').
const model = scriptedModel;

/** A turn's output: pieces of the reply, and notes of what was done. */
export type Chunk = string | { note: string };

export type Turn = RunningTurn<string, ModelMessage[]>;
type Checkpoint = { messages: ModelMessage[]; approvalIds: string[] };

const toolsFor = (turn: Turn) => ({
  refund: tool({
    description: 'Refunds an order',
    inputSchema: z.object({ order: z.string(), dollars: z.number() }),
    needsApproval: true,
    // A turn runs again if its worker dies, so give a real payment turn.id as its idempotency key.
    execute: ({ order, dollars }) => {
      turn.write({ note: `Refunded $${dollars} for order ${order}` });
      return 'refunded';
    },
  }),
});

/** Interrupted turns leave no memory, but the user has seen what they said. */
async function recall(client: Restante, ids: string[] = []): Promise<ModelMessage[]> {
  const messages: ModelMessage[] = [];
  for (const id of ids) {
    const { payload, interrupted } = await client.turn(id);
    let said = '';
    for await (const { type, data } of client.output<Chunk>(id))
      if (type === 'chunk') said += typeof data === 'string' ? data : `[${data.note}] `;
    messages.push(...(await recall(client, interrupted)));
    messages.push({ role: 'user', content: String(payload) });
    messages.push({ role: 'assistant', content: `${said} [interrupted]` });
  }
  return messages;
}

/** A memory or a checkpoint holds 1 MiB, so the oldest exchanges go. */
function recent(history: ModelMessage[]): ModelMessage[] {
  const next = history.findIndex(({ role }, index) => index > 0 && role === 'user');
  const fits = Buffer.byteLength(JSON.stringify(history)) < 1_000_000;
  return fits || next < 0 ? history : recent(history.slice(next));
}

async function messagesSoFar(client: Restante, turn: Turn): Promise<ModelMessage[]> {
  if (!turn.resumed) {
    const earlier = [...(turn.memory ?? []), ...(await recall(client, turn.interrupted))];
    return [...earlier, { role: 'user', content: turn.payload }];
  }
  const { messages, approvalIds } = turn.checkpoint as Checkpoint;
  const approved = turn.resumed.payload === 'Approve';
  if (!approved) turn.write({ note: 'Declined' });
  const content = approvalIds.map((approvalId): ToolApprovalResponse => ({
    type: 'tool-approval-response',
    approvalId,
    approved,
  }));
  return [...messages, { role: 'tool', content }];
}

export async function reply(client: Restante, turn: Turn): Promise<void> {
  const messages = await messagesSoFar(client, turn);
  const stream = streamText({
    model,
    system: 'You are the support assistant of a small shop. Write plain text.',
    messages,
    tools: toolsFor(turn),
    stopWhen: stepCountIs(5),
    abortSignal: turn.signal,
  });

  const approvalIds: string[] = [];
  const questions: string[] = [];
  for await (const part of stream.fullStream) {
    if (part.type === 'text-delta') turn.write(part.text);
    if (part.type === 'error') throw part.error;
    if (part.type === 'abort') return;
    if (part.type === 'tool-approval-request' && !part.toolCall.dynamic) {
      const { dollars, order } = part.toolCall.input;
      approvalIds.push(part.approvalId);
      questions.push(`Refund $${dollars} for order ${order}?`);
    }
  }

  const history = recent([...messages, ...(await stream.response).messages]);
  if (approvalIds.length === 0) return turn.remember(history);
  const checkpoint: Checkpoint = { messages: history, approvalIds };
  const choices = ['Approve', 'Decline'];
  // The visitor is the one to ask here. Without forClient, only your own backend could answer.
  turn.suspend({ prompt: questions.join(' '), choices, checkpoint, forClient: true });
}
