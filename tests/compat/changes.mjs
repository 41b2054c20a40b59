// The recorded replies that a later release changes on purpose. Each change quotes the start of its
// upgrade step in NEWS.md, names the releases that it is `of`, and has `apply`, which edits one of
// their calls to what today must give.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

const CHANGES = [];

const NEWS = readFileSync(new URL('../../NEWS.md', import.meta.url), 'utf8');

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
