import { mkdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { policyOf } from '../../client/agent/policy.ts';
import { isHidden } from '../../domain/policy/places.ts';
import { ignoredFiles } from '../../domain/triggers/ignored-files.ts';
import type { Watch } from '../../domain/triggers/types.ts';
import type { TriggerContext } from './context.ts';
import { FolderChanges } from './folder-changes.ts';
import { Intake } from './intake.ts';
import { persist } from './persist.ts';

const SETTLE_MS = 2000;
const LOOK_MS = 500;
const TIDY_MS = 60_000;

/** Starts a run for each new or changed file until the signal aborts. */
export async function watchFolder(trigger: Watch, folder: string, context: TriggerContext): Promise<void> {
  const { agent, log, signal } = context;
  mkdirSync(folder, { recursive: true });
  const root = realpathSync(folder);
  const { places } = policyOf(agent);
  const isListed = ignoredFiles(trigger.ignore);

  const intake = new Intake(trigger, root, places, context);
  const changes = new FolderChanges({
    root,
    settleMs: trigger.settle ?? SETTLE_MS,
    isIgnored: (name) => isListed(name) || isHidden(places, join(root, name)),
    warn: (message) => log.warn(`${trigger.label} may miss files: ${message}`, { trigger: trigger.label }),
  });
  try {
    await changes.scanned;
    intake.compareWith(changes);
    for (let tidied = performance.now(); ;) {
      await sleep(LOOK_MS, undefined, { signal });
      if (changes.settled().length === 0 && performance.now() - tidied < TIDY_MS) continue;
      await persist(trigger.label, context, () => intake.take(changes));
      tidied = performance.now();
    }
  } finally {
    await changes.close();
  }
}
