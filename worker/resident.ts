import { EventEmitter } from 'node:events';
import { Memory } from '../activities/state/memory.ts';
import type { Agent } from '../client/agent/load.ts';
import { remoteAddress } from '../client/agent/presence.ts';
import { type Lock, waitForLock } from '../client/os/lock.ts';
import { Runs } from '../client/runs/runs.ts';
import { RunStore } from '../client/runs/store.ts';
import type { Temporal } from '../client/temporal/connect.ts';
import { describeEvent } from '../domain/run/describe.ts';
import type { RunEvent } from '../domain/run/events.ts';
import { Announcer } from './announcer.ts';
import { claimName, folderLockPath, standbyLockPath } from './claim.ts';
import type { Defer } from './clean-up.ts';
import { type AgentEvents, type Host, hostAgent } from './host.ts';
import { LiveAgent } from './live-agent.ts';
import type { Log } from './log.ts';
import { watchForManager } from './managers.ts';
import { startNotifier } from './notify/notifier.ts';
import { startReporting } from './report/index.ts';
import type { Backlog } from './scheduler.ts';
import type { TemporalWorkers } from './temporal-workers.ts';
import { startTriggers } from './triggers/index.ts';

const LOGGED: RunEvent['type'][] = ['error', 'call_refused', 'card_opened', 'card_settled', 'end'];

export interface ResidentOptions {
  temporal: Temporal;
  workers: TemporalWorkers;
  log: Log;
  /** Someone will answer its cards even if it has no page of its own. */
  attended: boolean;
}

/** An agent that lives in this process. It accepts runs from the start, and works on them once it has moved in. */
export class Resident {
  readonly runs: Runs;
  readonly events: AgentEvents = new EventEmitter();
  /** The address of its page, which notifications link to. Whoever serves the page sets it. */
  page: string | undefined;
  private readonly live: LiveAgent;
  private host: Host | undefined;
  private readonly options: ResidentOptions;

  constructor(agent: Agent, options: ResidentOptions) {
    this.options = options;
    this.live = new LiveAgent(agent, options.log);
    this.runs = new Runs(() => this.agent, new RunStore(agent.stateFolder), options.workers.client);
    this.events.on('run', (run, event) => {
      const line = LOGGED.includes(event.type) && describeEvent(event, 200)?.trim();
      if (!line) return;
      const ending = event.type === 'end' && { status: event.status, costUsd: event.costUsd, ms: event.ms };
      options.log.info(ending ? line : `run ${run}: ${line}`, {
        agent: agent.spec.name,
        run,
        event: event.type,
        ...ending,
      });
    });
  }

  get agent(): Agent {
    return this.live.current;
  }

  /** Undefined while another process does the work. */
  backlog(): Backlog | undefined {
    return this.host?.backlog();
  }

  /** Waits for the folder's lock. Meanwhile its ports follow the saved definition, as a rotated webhook secret must. */
  async standBy(signal: AbortSignal): Promise<Lock | undefined> {
    const standing = await waitForLock(standbyLockPath(this.agent), { shared: true });
    const following = setInterval(() => this.live.refresh(), 1000);
    const lock = await waitForLock(folderLockPath(this.agent), { signal }).catch(() => undefined);
    clearInterval(following);
    standing.release();
    return lock;
  }

  /** Takes over the agent's runs and triggers, and `lock` with them, until the caller cleans up. */
  async moveIn(lock: Lock, defer: Defer): Promise<Host> {
    const { live, runs, events } = this;
    const { temporal, workers, log, attended } = this.options;
    defer(lock.release);
    await live.refresh();
    defer((await claimName(live.current, temporal)).release);
    const isSeen = attended || live.current.spec.interfaces.http ? () => true : await watchForManager(temporal, defer);
    const canAsk = (): boolean =>
      isSeen() || live.current.spec.report !== undefined || live.current.spec.notify.length > 0;
    this.host = await hostAgent({ live, lock, workers, runs, log, events, canAsk }, defer);
    const { backlog } = this.host;
    const { client } = workers;
    const reporter = startReporting({ live, store: runs.store, client, backlog, events, page: this.page, log }, defer);
    // A message is read on a phone, which cannot open an address on loopback.
    const page = (): string | undefined => remoteAddress(temporal) ?? reporter()?.page ?? this.page;
    defer(startNotifier({ live, host: this.host, events, client, page, log }).stop);

    for (const warning of new Memory(live.current.stateFolder).warnings()) log.warn(warning);
    let triggers = startTriggers({ agent: live.current, runs, log });
    defer(() => triggers.stop());
    live.onChange(async (agent) => {
      await triggers.stop();
      triggers = startTriggers({ agent, runs, log });
    });
    await Announcer.start({ live, temporal, url: this.page, backlog, log }, defer);
    return this.host;
  }
}
