import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ApplicationFailure, heartbeat } from '@temporalio/activity';
import { abortable } from '../../activities/abortable.ts';
import { HEARTBEAT_MS } from '../../activities/index.ts';
import { stampFiles } from '../../activities/suite/changes.ts';
import { makeCopy } from '../../activities/suite/copy.ts';
import { judgeCase } from '../../activities/suite/judge.ts';
import type { SuitePlan, SuiteStore } from '../../activities/suite/store.ts';
import { testAgent } from '../../activities/suite/test-agent.ts';
import type { Agent } from '../../client/agent/load.ts';
import type { Lock } from '../../client/os/lock.ts';
import { runResult } from '../../client/runs/follow.ts';
import { Runs } from '../../client/runs/runs.ts';
import { RunStore } from '../../client/runs/store.ts';
import type { Temporal } from '../../client/temporal/connect.ts';
import { messageOf } from '../../domain/errors.ts';
import { endOf } from '../../domain/run/summary.ts';
import type { SuiteActivities } from '../../domain/suite/activities.ts';
import { TESTS_FILE, type TestCase } from '../../domain/suite/cases.ts';
import type { CaseResult, SuiteProgress } from '../../domain/suite/results.ts';
import { clip } from '../../domain/text.ts';
import { withCleanUp } from '../clean-up.ts';
import { hostAgent } from '../host.ts';
import { LiveAgent } from '../live-agent.ts';
import type { Log } from '../log.ts';
import type { TemporalWorkers } from '../temporal-workers.ts';
import { plannedAgent } from './plan.ts';

const WHY_SHOWN_IN_TEMPORAL = 2000;

export interface CaseWorkOptions {
  store: SuiteStore;
  plan: SuitePlan;
  /** The suite's lock, which its engines and tool servers hold until they are gone. */
  lock: Lock;
  temporal: Temporal;
  workers: TemporalWorkers;
  log: Log;
  /** Leaves every case where the next holder of the lock can take it up. */
  signal: AbortSignal;
  onProgress?(progress: SuiteProgress): void;
}

/** Does the work of a suite's cases, as its workflow asks for it. */
export class CaseWork {
  private readonly original: Agent;
  private readonly jobs = new Map<string, Promise<void>>();
  private readonly results = new Map<number, CaseResult>();
  private readonly options: CaseWorkOptions;

  constructor(options: CaseWorkOptions) {
    this.options = options;
    const { plan, store } = options;
    this.original = plannedAgent(plan);
    for (const index of plan.cases.keys()) {
      const result = store.read(`result-${index}`);
      if (result) this.report(index, result);
    }
  }

  activities(): SuiteActivities {
    return {
      play: (index) => this.attend('play', index),
      judge: async (index) => {
        await this.attend('judge', index);
        const { pass = false, why = '' } = this.results.get(index) ?? {};
        return { pass, why: clip(why, WHY_SHOWN_IN_TEMPORAL) };
      },
    };
  }

  /** Of the cases that have one, in their order. */
  finished(): CaseResult[] {
    return this.options.plan.cases.flatMap((_, index) => this.results.get(index) ?? []);
  }

  /** A retry after missed heartbeats joins the first try. What goes wrong in one case fails that case alone. */
  private async attend(part: 'play' | 'judge', index: number): Promise<void> {
    const { signal } = this.options;
    if (this.results.has(index)) return;
    const job =
      this.jobs.get(`${part} ${index}`) ??
      this[part](index).catch((error) => {
        if (signal.aborted) throw ApplicationFailure.retryable('The process that had this case has stopped.');
        // Its copy stays: the suite's end finds there the run that may still be open.
        this.conclude(index, unplayed(this.caseAt(index), messageOf(error)));
      });
    this.jobs.set(`${part} ${index}`, job);
    const beat = setInterval(heartbeat, HEARTBEAT_MS);
    await job.finally(() => clearInterval(beat));
  }

  private async play(index: number): Promise<void> {
    const { store, lock, temporal, workers, log, signal } = this.options;
    signal.throwIfAborted();
    const agent = this.agentFor(index);
    this.report(index);
    if (!store.read(`before-${index}`)) {
      await makeCopy(agent, store, signal);
      store.write(`before-${index}`, await stampFiles(agent));
    }
    const runs = new Runs(() => agent, new RunStore(agent.stateFolder), temporal.client);
    const request = { input: this.caseAt(index).input, source: 'test', conversation: null };
    const { id } = await runs.start(request, { key: 'case' });

    await withCleanUp(async (defer) => {
      const live = new LiveAgent(agent, log);
      const host = await hostAgent({ live, lock, workers, runs, log, canAsk: () => true, only: new Set([id]) }, defer);
      await Promise.race([runResult(runs.store, id, { signal }), host.done]);
      // Nobody polls this queue again, so the run's workflow must close first. Its outcome is in the log.
      const closed = temporal.client.workflow.getHandle(id).result();
      await abortable(
        closed.catch(() => {}),
        signal,
      );
    });
  }

  private async judge(index: number): Promise<void> {
    const { store, lock, signal } = this.options;
    const agent = this.agentFor(index);
    const runs = new RunStore(agent.stateFolder);
    const events = runs.get(runs.list({ limit: 1 }).runs[0]?.id ?? '');
    const run = endOf(events);
    if (!run) throw new Error('The run has no end.');
    const played = {
      agent,
      testCase: this.caseAt(index),
      run,
      events,
      stampsBefore: store.read(`before-${index}`) ?? {},
    };
    this.conclude(index, await judgeCase(played, lock, signal));
    // Only to spare the disk. The suite's end removes whatever is left.
    await rm(store.copyFor(index), { recursive: true, force: true }).catch(() => {});
  }

  private conclude(index: number, result: CaseResult): void {
    this.options.store.write(`result-${index}`, result);
    this.report(index, result);
  }

  private report(index: number, result?: CaseResult): void {
    const { plan, onProgress } = this.options;
    if (result) this.results.set(index, result);
    onProgress?.({
      finished: this.results.size,
      total: plan.cases.length,
      index,
      name: this.caseAt(index).name,
      result,
    });
  }

  private agentFor(index: number): Agent {
    const { plan, store } = this.options;
    return testAgent(this.original, {
      name: `${plan.name}-${index + 1}`,
      folder: store.copyFor(index),
      testCase: this.caseAt(index),
      hidden: [store.records, join(this.original.folder, TESTS_FILE)],
    });
  }

  private caseAt(index: number): TestCase {
    return this.options.plan.cases[index] as TestCase;
  }
}

function unplayed({ name, input, expect }: TestCase, problem: string): CaseResult {
  const nothing = { result: '', costUsd: null, ms: 0, files: [], calls: [] };
  return {
    name,
    input,
    expect,
    ...nothing,
    status: 'failed',
    pass: false,
    why: `The case could not be run. ${problem}`,
  };
}
