import type { Client } from '@temporalio/client';
import { addUsage } from '../client/agent/usage.ts';
import type { Alerts } from '../client/cards/alerts.ts';
import type { RunStore } from '../client/runs/store.ts';
import { closedFromOutside, type Settlement } from '../domain/cards/card.ts';
import type { Ending, StepRequest, StepResult, Task } from '../domain/run/activities.ts';
import { untoldCards } from '../domain/run/cards.ts';
import type { RunEvent } from '../domain/run/events.ts';
import { hasReached } from '../domain/run/ledger.ts';
import { conclude, endingOf } from '../domain/run/summary.ts';
import { CardDesk } from './cards/desk.ts';
import { settleCard } from './cards/settle.ts';
import { Ledger } from './gateway/ledger.ts';
import { HeadStart } from './head-start.ts';
import type { RunContext } from './run-context.ts';
import { RunSession } from './run-session.ts';
import { Journal } from './state/journal.ts';
import { takeStep } from './step.ts';
import type { Workbench } from './workbench.ts';

const CANCEL_GRACE_MS = 2000;

export interface Surroundings {
  store: RunStore;
  client: Client;
  alerts: Alerts;
  /** This process stays, and works on all of the agent's runs. */
  resident: boolean;
  /** Whether the owner has a way to see this agent's cards. */
  canAsk(): boolean;
  /** Takes up the agent's definition as it is saved now. */
  refresh(): Promise<void>;
  onEvent(run: string, event: RunEvent): void;
}

/** A run while this process works on it. Its work belongs to the process, not to one attempt at an activity. */
export class ActiveRun {
  readonly context: RunContext;
  readonly session: RunSession;
  private readonly turns = new AbortController();
  private readonly calls = new AbortController();
  private readonly jobs = new Map<string, Promise<unknown>>();
  private ending: Promise<Ending> | undefined;
  private headStart: HeadStart | undefined;
  private readonly surroundings: Surroundings;

  constructor(id: string, bench: Workbench, surroundings: Surroundings) {
    this.surroundings = surroundings;
    const { store, client, canAsk, onEvent } = surroundings;
    const journal = new Journal(id, store, bench.mask, (event) => {
      if ('usage' in event && event.usage) addUsage(bench.agent.stateFolder, event.usage);
      onEvent(id, event);
    });
    const { attended, askAgain } = journal.events[0];
    const desk = new CardDesk(journal, bench.agent, client, canAsk() || attended === true || askAgain !== undefined);
    this.context = {
      bench,
      journal,
      desk,
      ledger: new Ledger(journal),
      stopTurn: this.turns.signal,
      abandonCalls: this.calls.signal,
      untilAsked: () => this.headStart?.asked,
    };
    this.session = new RunSession(this.context, store);
  }

  get working(): boolean {
    return this.jobs.size > 0;
  }

  step(request: StepRequest): Promise<StepResult> {
    const { headStart } = this;
    if (headStart?.turn !== request.turn) return this.take(request);
    this.headStart = undefined;
    return headStart.claim();
  }

  /** Begins the step that the workflow is about to ask for, unless the run has got that far before. */
  startEarly(turn: number, task: Task, giveUp: () => void): void {
    const { journal, stopTurn } = this.context;
    if (this.headStart || this.working || stopTurn.aborted || hasReached(journal.events, turn)) return;
    this.headStart = new HeadStart(turn, () => this.take({ run: journal.id, turn, task }), giveUp);
  }

  settle(settlement: Settlement): Promise<void> {
    return this.join(settlement.card, () => settleCard(this.context, settlement));
  }

  /** Stops the engine's turn now, and gives the tool calls that are still out `graceMs` to come back. */
  async interrupt(graceMs: number): Promise<void> {
    this.turns.abort();
    const grace = setTimeout(() => this.calls.abort(), graceMs);
    await Promise.allSettled(this.jobs.values());
    clearTimeout(grace);
  }

  /** Resolves once this process will write no more to the run's log. */
  async leave(graceMs: number): Promise<void> {
    await Promise.allSettled([this.interrupt(graceMs), this.ending]);
  }

  /** The first ending that is recorded stands. */
  end(ending: Ending): Promise<Ending> {
    this.ending ??= this.record(ending).finally(() => {
      this.ending = undefined;
    });
    return this.ending;
  }

  private async record(ending: Ending): Promise<Ending> {
    const { journal, bench, desk, ledger } = this.context;
    await this.interrupt(CANCEL_GRACE_MS);
    const recorded = endingOf(journal.events);
    if (recorded) return recorded;

    for (const { card, settlement } of untoldCards(journal.events)) {
      if (!settlement) await journal.note({ type: 'card_settled', ...closedFromOutside(card.id, new Date()) });
    }
    await desk.deliver({ over: true });
    bench.conversations.record(journal.events[0], journal.id, this.session.id);
    const cutOff = ledger
      .unknownOutcomes()
      .map(({ tool }) => ` A call of ${tool} was cut off, and may have taken effect.`);
    const run = conclude(
      journal.id,
      journal.events,
      { ...ending, reason: ending.reason?.concat(...cutOff) },
      Date.now(),
    );
    if (run.status === 'failed' || run.status === 'partial' || cutOff.length > 0) {
      // Before the end is recorded, so that a crash cannot make a failure silent. Whoever typed the command has seen it.
      if (this.surroundings.resident && run.source !== 'cli')
        await this.surroundings.alerts.runFailed(journal.mask(run));
      addUsage(bench.agent.stateFolder, { failures: 1 });
    }
    await journal.commit({ type: 'end', ...run });
    return ending;
  }

  private take(request: StepRequest): Promise<StepResult> {
    return this.join(`turn ${request.turn}`, () => takeStep(this.context, this.session, request));
  }

  /** Temporal retries an activity whose heartbeats it missed, as after a laptop's sleep. That retry joins the first try. */
  private join<T>(name: string, work: () => Promise<T>): Promise<T> {
    const job = (this.jobs.get(name) as Promise<T> | undefined) ?? work().finally(() => this.jobs.delete(name));
    this.jobs.set(name, job);
    return job;
  }
}
