import assert from 'node:assert/strict';
import { once } from 'node:events';
import { watch } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Sandbox } from '../harness/sandbox.ts';
import { type Figure, median, timed, under } from './figure.ts';
import { ASKS_FIRST, NotesAgent } from './notes-agent.ts';
import { scaled } from './scale.ts';
import { PAUSE_MS } from './workload.ts';

const WARM_UPS = 3;

/** From the owner's yes over HTTP to the call's effect, for a run that has given up its engine. */
export async function approvals(sandbox: Sandbox): Promise<Figure[]> {
  const agent = new NotesAgent(sandbox, ASKS_FIRST);
  const server = await sandbox.serve(agent.folder);
  const inputs = Array.from({ length: WARM_UPS + scaled(25) }, (_, index) => `note ${index}`);
  const samples: number[] = [];
  for (const input of inputs) {
    const card = await agent.ask(server, input);
    await sleep(PAUSE_MS);
    assert.equal(agent.notes().length, samples.length, 'The call was made before the answer');

    const watcher = watch(agent.notesFile);
    const [ms, { status }] = await Promise.all([
      timed(() => once(watcher, 'change', { signal: AbortSignal.timeout(30_000) })),
      server.post(`/api/approvals/${card}`, { allow: true }),
    ]).finally(() => watcher.close());
    assert.equal(status, 200);
    samples.push(ms);
    await agent.allEnded();
  }
  assert.deepEqual(agent.notes(), inputs, 'Not one call an approval');
  return [under('From an answer to the tool call, ms', median(samples.slice(WARM_UPS)), 100)];
}
