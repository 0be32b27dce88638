import type { Client } from '@temporalio/client';
import { identityPath, knownAgents } from '../../client/agent/known.ts';
import { stateFolderOf } from '../../client/agent/state-folder.ts';
import { AlreadySettledError } from '../../client/cards/cards.ts';
import { Inbox } from '../../client/cards/inbox.ts';
import { readJson } from '../../client/os/json-file.ts';
import { waitForLock } from '../../client/os/lock.ts';
import { RunStore } from '../../client/runs/store.ts';
import { unless, unlessGone } from '../../client/temporal/unless.ts';
import { DISMISS } from '../../domain/cards/card.ts';
import { conclude } from '../../domain/run/summary.ts';
import { folderLockPath } from '../claim.ts';

const REASON = 'The agent was deleted.';

/** Ends the open runs of an agent that will never work again, and takes its cards out of the Inbox. Safe to repeat. */
export async function closeDown(folder: string, client: Client, signal: AbortSignal): Promise<void> {
  const stateFolder = stateFolderOf(folder);
  const agent = readJson<{ name: string }>(identityPath(stateFolder))?.name;
  if (agent === undefined) return;
  // A copy of another agent's folder has that agent's name and runs in its state.
  if (knownAgents().some((known) => known.name === agent && known.folder !== folder)) return;
  const store = new RunStore(stateFolder);
  // A terminal that holds the lock lets go when its run has ended.
  for (const id of store.openIds()) await client.workflow.getHandle(id).cancel().catch(unlessGone);
  const lock = await waitForLock(folderLockPath({ stateFolder }), { signal });
  try {
    for (const [id, history] of store.openRuns()) {
      await client.workflow.getHandle(id).terminate(REASON).catch(unlessGone);
      const run = conclude(id, history, { status: 'cancelled', reason: REASON }, Date.now());
      await store.append(id, { t: new Date().toISOString(), type: 'end', ...run }, { durable: true });
    }
    const inbox = Inbox.sharedOn(client);
    for (const { id } of (await inbox.list({ agent, status: 'pending' }, Number.POSITIVE_INFINITY)).cards) {
      await inbox.cards
        .answer(id, { action: DISMISS, note: REASON }, { by: 'agentkit', via: 'by itself' })
        .catch(unless(AlreadySettledError));
    }
  } finally {
    lock.release();
  }
}
