import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Agent } from '../client/agent/load.ts';
import { tryLock, waitForLock } from '../client/os/lock.ts';
import { runResult } from '../client/runs/follow.ts';
import type { Runs } from '../client/runs/runs.ts';
import type { Temporal } from '../client/temporal/connect.ts';
import { isBlocking } from '../domain/cards/card.ts';
import { UserError } from '../domain/errors.ts';
import type { Run, RunEvent } from '../domain/run/events.ts';
import { endOf } from '../domain/run/summary.ts';
import { claimName, folderLockPath, standbyLockPath } from './claim.ts';
import { type Defer, withCleanUp } from './clean-up.ts';
import type { AgentEvents, Host } from './host.ts';
import { LiveAgent } from './live-agent.ts';
import type { Log } from './log.ts';
import { watchForManager } from './managers.ts';
import type { TemporalWorkers } from './temporal-workers.ts';

const STANDBY_LOOK_MS = 500;
const CLOSE_PATIENCE_MS = 15_000;

export interface AttendantOptions {
  agent(): Agent;
  temporal: Temporal;
  runs: Runs;
  log: Log;
}

export interface Errand {
  /** Starts the run, or picks an open one, and gives its id. */
  pick(): Promise<string>;
  onEvent?(event: RunEvent): void;
}

/**
 * Sees chosen runs to their ends, and leaves the agent's backlog alone. While another process holds the agent's lock,
 * that one does the work. Otherwise we do, and let go of the lock when we have no run left. One for each process.
 */
export class Attendant {
  private shift: Shift | undefined;
  private lastShiftOver: Promise<unknown> = Promise.resolve();
  private workers: Promise<TemporalWorkers> | undefined;
  private closed = false;
  private readonly options: AttendantOptions;

  constructor(options: AttendantOptions) {
    this.options = options;
  }

  async attend({ pick, onEvent }: Errand): Promise<Run> {
    const shift = this.join();
    const left = new AbortController();
    const hear = (event: RunEvent): void => {
      if (event.type === 'card_opened' && isBlocking(event.card)) shift.sawCard.reach();
      onEvent?.(event);
    };
    try {
      // Before the run is accepted, so that a clash of names leaves nothing behind.
      await Promise.race([shift.triedLock.reached, shift.breakdown.promise]);
      const id = await pick();
      shift.runs.add(id);
      shift.hasRun.reach();
      const result = runResult(this.options.runs.store, id, { onEvent: hear, signal: left.signal });
      return await Promise.race([result, shift.breakdown.promise]);
    } finally {
      left.abort();
      if (--shift.errands === 0) this.end(shift);
    }
  }

  /** Runs that are still open stay so, for the next holder of the lock. */
  async close(): Promise<void> {
    this.closed = true;
    if (this.shift) this.end(this.shift);
    await this.lastShiftOver;
    await this.workers?.then((workers) => workers.close()).catch(() => {});
  }

  private join(): Shift {
    if (this.closed) throw new UserError('agentkit is stopping. Start it again.');
    if (!this.shift) {
      const shift = new Shift();
      this.shift = shift;
      this.lastShiftOver = this.lastShiftOver
        .then(() => this.workUntilOver(shift))
        .catch((error) => {
          this.end(shift);
          shift.breakdown.reject(error);
        });
    }
    this.shift.errands++;
    return this.shift;
  }

  private end(shift: Shift): void {
    if (this.shift === shift) this.shift = undefined;
    shift.over.reach();
  }

  private async workUntilOver(shift: Shift): Promise<void> {
    const { signal } = shift.over;
    while (!signal.aborted) {
      await withCleanUp((defer) => this.work(shift, defer));
      // If we stepped aside, the lock is for the process that stands by.
      (await waitForLock(standbyLockPath(this.options.agent()), { signal }).catch(() => undefined))?.release();
    }
  }

  private async work(shift: Shift, defer: Defer): Promise<void> {
    const { temporal, runs, log } = this.options;
    const agent = this.options.agent();
    const { signal } = shift.over;
    const free = tryLock(folderLockPath(agent));
    if (!free) shift.triedLock.reach();
    const lock = free ?? (await waitForLock(folderLockPath(agent), { signal }).catch(() => undefined));
    if (!lock) return;
    defer(lock.release);
    defer((await claimName(agent, temporal)).release);
    shift.triedLock.reach();
    await Promise.race([shift.hasRun.reached, shift.over.reached]);
    if (signal.aborted) return;

    const [{ hostAgent }, { TemporalWorkers }] = await loadWorkerCode();
    this.workers ??= TemporalWorkers.connect(temporal, log);
    const workers = await this.workers;
    const live = new LiveAgent(agent, log);
    const events: AgentEvents = new EventEmitter();
    const isSeen = await watchForManager(temporal, defer);
    const canAsk = (): boolean => isSeen() || live.current.spec.report !== undefined;
    const host = await hostAgent({ live, lock, workers, runs, log, events, canAsk, only: shift.runs }, defer);
    defer(() => untilWorkflowsClose(shift.runs, this.options));
    if (agent.spec.report) {
      const { startReporting } = await import('./report/index.ts');
      startReporting({ live, store: runs.store, client: workers.client, backlog: host.backlog, events, log }, defer);
    }
    // Most runs raise no card, and are spared a second worker's start.
    await Promise.race([
      untilRelieved(agent, host, signal),
      host.done,
      shift.sawCard.reached.then(() => workers.pollCards()),
    ]);
  }
}

/** Only a process that does the work itself needs these. */
export function loadWorkerCode(): Promise<[typeof import('./host.ts'), typeof import('./temporal-workers.ts')]> {
  return Promise.all([import('./host.ts'), import('./temporal-workers.ts')]);
}

/** A run's end is logged before Temporal hears of it. Were the worker to stop in between, the workflow would stay open. */
async function untilWorkflowsClose(ids: Set<string>, { temporal: { client }, runs }: AttendantOptions): Promise<void> {
  const ended = [...ids].filter((id) => endOf(runs.store.find(id) ?? []));
  await client.withAbortSignal(AbortSignal.timeout(CLOSE_PATIENCE_MS), () =>
    Promise.allSettled(ended.map((id) => client.workflow.getHandle(id).result())),
  );
}

/** A wait for the owner can last a day, and must not keep `agentkit run` from its triggers and its backlog. */
async function untilRelieved(agent: Agent, host: Host, over: AbortSignal): Promise<void> {
  while (await sleep(STANDBY_LOOK_MS, true, { signal: over }).catch(() => false)) {
    if (host.backlog().working.length > 0) continue;
    const nobodyStandsBy = tryLock(standbyLockPath(agent));
    if (!nobodyStandsBy) return;
    nobodyStandsBy.release();
  }
}

/** An unbroken stretch of time in which the attendant has runs. */
class Shift {
  errands = 0;
  readonly runs = new Set<string>();
  readonly triedLock = new Moment();
  readonly hasRun = new Moment();
  readonly sawCard = new Moment();
  readonly over = new Moment();
  readonly breakdown = Promise.withResolvers<never>();
}

class Moment {
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;
  readonly reached = new Promise((resolve) => this.signal.addEventListener('abort', resolve));

  reach(): void {
    this.controller.abort();
  }
}
