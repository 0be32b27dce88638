import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from '../client/temporal/connect.ts';
import { messageOf } from '../domain/errors.ts';
import { RUN_WORKFLOW } from '../domain/run/activities.ts';
import { until } from '../harness/until.ts';
import { audit, logOf } from './audit.ts';
import { inflict, processesOf } from './mishaps.ts';
import { Owner } from './owner.ts';
import { type Job, type Mishap, SLOTS } from './plan.ts';
import { deliver } from './sender.ts';
import type { Stage } from './stage.ts';

/** Enough to keep the slots full and a few runs queued. */
const OPEN_AT_ONCE = SLOTS + 4;
const STUCK_AFTER_MS = 120_000;
const SOON_MS = 45_000;
const LOOK_EVERY_MS = 150;

/** Plays the timeline, lets the runs end, and notes on the stage each promise that was broken. */
export async function play(stage: Stage, timeline: (Job | Mishap)[]): Promise<void> {
  const owner = new Owner(stage, (await stage.sandbox.cli(['token', 'create', 'caller'])).stdout.trim());
  void owner.attend();
  const open = new Set<Job>();
  const untilOpen = (most: number): Promise<boolean> =>
    until(async () => {
      for (const job of open) if (logOf(stage, job).some(({ type }) => type === 'end')) open.delete(job);
      return open.size <= most || sleep(LOOK_EVERY_MS, false);
    }, STUCK_AFTER_MS);

  try {
    // Inputs go on while a mishap waits for its cue, but only as far as the next mishap.
    let mishap = Promise.resolve();
    for (const item of timeline) {
      if ('cue' in item) {
        await mishap;
        mishap = inflict(stage, item).catch((error) => stage.report('kills that found no victim', messageOf(error)));
      } else {
        await untilOpen(SLOTS + OPEN_AT_ONCE);
        open.add(item);
        void deliver(stage, item);
      }
    }
    await mishap;
    await untilOpen(SLOTS);
    await expectSoon(stage, 'engines held by waiting runs', () => surplusEngines(stage));
    owner.stalling = false;
    await untilOpen(0);
    await expectNoOpenWorkflows(stage);
    await until(() => owner.pending.every(({ run }) => !run));
  } catch (error) {
    stage.report('times that all stood still', messageOf(error));
  }
  audit(stage, owner.pending);

  stage.over = true;
  await stage.sandbox.stopAll();
  await expectSoon(stage, 'processes left behind', () => stage.processes().map(({ args }) => args.join(' ')));
}

/** An agent with nothing to do keeps one spare. */
function surplusEngines(stage: Stage): string[] {
  return processesOf(stage, 'engine')
    .slice(stage.agents.length)
    .map(({ pid }) => String(pid));
}

async function expectNoOpenWorkflows(stage: Stage): Promise<void> {
  const { client, close } = await connect({ env: stage.sandbox.env });
  const query = `WorkflowType = '${RUN_WORKFLOW}' AND ExecutionStatus = 'Running'`;
  await expectSoon(stage, 'workflows that outlived their runs', () =>
    Array.fromAsync(client.workflow.list({ query }), ({ workflowId }) => workflowId),
  ).finally(close);
}

/** Reports whatever `find` still finds after a while. */
async function expectSoon(stage: Stage, breach: string, find: () => string[] | Promise<string[]>): Promise<void> {
  await until(async () => (await find()).length === 0 || sleep(LOOK_EVERY_MS, false), SOON_MS).catch(async () => {
    for (const found of await find()) stage.report(breach, found);
  });
}
