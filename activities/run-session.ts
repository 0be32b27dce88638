import type { RunStore } from '../client/runs/store.ts';
import type { StepRequest } from '../domain/run/activities.ts';
import { eventsOf } from '../domain/run/events.ts';
import { costOf, type RunSummary, summarize } from '../domain/run/summary.ts';
import type { TurnResult } from './engines/engine.ts';
import type { Lease } from './engines/pool.ts';
import { TurnCalls } from './gateway/turn-calls.ts';
import { briefing } from './prompts/briefing.ts';
import { stepMessage } from './prompts/steps.ts';
import type { Journal } from './state/journal.ts';
import type { Workbench } from './workbench.ts';

export interface Interruption {
  /** Ends the engine's turn. */
  turn: AbortSignal;
  /** Ends the wait for tool calls that are still out. */
  calls: AbortSignal;
}

/** A run's talk with its engine. The process is only a cache: any turn can start over from the run's log. */
export class RunSession {
  private lease: Lease | undefined;
  private lost = false;

  constructor(
    private readonly journal: Journal,
    private readonly bench: Workbench,
    private readonly store: RunStore,
  ) {}

  get id(): string | undefined {
    return eventsOf(this.journal.events, 'session').at(-1)?.session;
  }

  async turn(request: StepRequest, interruption: Interruption): Promise<TurnResult> {
    const { journal, bench } = this;
    await abortable(bench.toolbox.ready(), interruption.turn);
    const { lease, context } = this.lease?.alive ? { lease: this.lease, context: '' } : await this.open();
    interruption.turn.throwIfAborted();

    const calls = new TurnCalls(journal, bench.toolbox, request);
    const result = await lease.turn(
      stepMessage(request.task, context),
      {
        admit: (call, input) => calls.admit(call, input),
        onUnoffered: (call, input) => calls.noteUnoffered(call, input),
        callTool: (server, name, args) => calls.callTool(server, name, args),
        onSession: (session) => {
          this.lost = false;
          if (session !== this.id) journal.note({ type: 'session', session }).catch(() => {});
        },
      },
      interruption.turn,
    );
    if (result.failure) await this.close();
    if (result.failure?.kind === 'session-lost') this.lost = true;
    await calls.drain(interruption.calls);
    return result;
  }

  async close(): Promise<void> {
    const { lease } = this;
    this.lease = undefined;
    await lease?.stop();
  }

  private async open(): Promise<{ lease: Lease; context: string }> {
    await this.close();
    const { journal, bench } = this;
    const { loop, memory } = bench.agent.spec;
    const conversation = bench.conversations.of(journal.events[0]);
    const resume = this.lost ? undefined : (this.id ?? conversation.session);
    const budgetUsd = loop.budgetUsd && Math.max(loop.budgetUsd - (costOf(journal.events) ?? 0), 1e-6);
    const context = briefing(
      journal.events,
      memory ? bench.memory.recall() : '',
      resume ? [] : this.summaries(conversation.runs),
    );
    this.lease = await bench.engines.take({ resume, budgetUsd });
    return { lease: this.lease, context };
  }

  private summaries(runs: string[]): RunSummary[] {
    return runs.flatMap((id) => {
      const history = this.store.find(id);
      return history ? [summarize(id, history)] : [];
    });
  }
}

function abortable(work: Promise<void>, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    signal.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
