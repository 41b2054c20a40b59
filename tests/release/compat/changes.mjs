// The recorded replies that a later release changes on purpose. Each change quotes the start of its
// upgrade step in NEWS.md, names the releases that it is `of`, and has `apply`, which edits one of
// their calls to what today must give.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

const isByClient = ({ as }, { reads }) =>
  reads.some((read) => read.as === as && read.reply?.role === 'client');

/** Where a reply has them: of a turn, of a list of turns, or of a turn's output. */
const suspensionsIn = (reply) =>
  Array.isArray(reply)
    ? reply.filter(({ event }) => event === 'suspended').map(({ data }) => data)
    : (reply?.turns ?? [reply]).flatMap((turn) => turn?.suspension ?? []);

const isForClient = ({ prompt, questionId }) => prompt !== undefined && !questionId;

const CHANGES = [
  {
    of: ['0.2.0'],
    step: "A client's token sees and resumes only a suspension that has `forClient: true`",
    apply(call, release) {
      if (!isByClient(call, release)) return;
      for (const suspension of suspensionsIn(call.reply).filter((each) => !isForClient(each)))
        for (const key of ['prompt', 'choices', 'questionId', 'until']) suspension[key] = undefined;
      const turn = release.reads.find(({ path }) => `${path}/resume` === call.path)?.reply;
      if (turn && !isForClient(turn.suspension)) call.status = 403;
    },
  },
  {
    of: ['0.1.0', '0.2.0'],
    step: "A workspace's `activeConversations`, and `coordinator.max-active-conversations`, count only",
    apply({ reply }, { version }) {
      const active = { '0.1.0': { default: 4 }, '0.2.0': { default: 4, shop: 23 } }[version];
      for (const workspace of reply?.workspaces ?? [])
        workspace.activeConversations = active[workspace.name] ?? workspace.activeConversations;
      if (reply?.restante_fullest_workspace_conversations)
        reply.restante_fullest_workspace_conversations = String(active.shop);
    },
  },
  {
    of: ['0.2.0'],
    step: "A workspace's `bytes` and `client.max-bytes` count names and keys too",
    apply({ reply }) {
      // `restante check` holds the new count to the rows.
      for (const workspace of reply?.workspaces ?? []) delete workspace.bytes;
    },
  },
  {
    of: ['0.2.0'],
    step: "A replay goes on from the turn's last step or suspension",
    apply({ path, reply }) {
      if (path !== '/v1/queues/died-after-approval/claim') return;
      reply.turns[0].checkpoint = { deposit: 'charged' };
      reply.turns[0].resumed = { reason: 'answered', payload: 'yes', by: { role: 'agent' } };
    },
  },
];

const NEWS = readFileSync(new URL('../../../NEWS.md', import.meta.url), 'utf8');

/** The release with its changes made. One that NEWS.md lacks, or that changes nothing, fails. */
export function withChanges(recorded) {
  const release = structuredClone(recorded);
  const calls = [...release.reads, ...release.work];
  const steps = NEWS.slice(0, NEWS.indexOf(`\n## ${release.version}`)).replace(/\s+/g, ' ');
  for (const { step, apply } of CHANGES.filter(({ of }) => of.includes(release.version))) {
    assert.ok(steps.includes(step), `NEWS.md has no step "${step}" since ${release.version}`);
    const before = JSON.stringify(calls);
    for (const call of calls) apply(call, release);
    assert.notEqual(JSON.stringify(calls), before, `"${step}" changes no call`);
  }
  return release;
}
