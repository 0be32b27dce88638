import type { RunStore } from '../client/runs/store.ts';
import type { StepRequest } from '../domain/run/activities.ts';
import type { RunCard } from '../domain/run/cards.ts';
import { eventsOf, STEP_NAMES } from '../domain/run/events.ts';
import { lastFinishedTurn } from '../domain/run/ledger.ts';
import { costOf, type RunSummary, summarize } from '../domain/run/summary.ts';
import { NOTHING_USED, subtractUsage } from '../domain/run/usage.ts';
import { abortable } from './abortable.ts';
import type { TurnResult } from './engines/engine.ts';
import type { Lease } from './engines/pool.ts';
import { ServerAwayError } from './gateway/tool-server.ts';
import { TurnCalls } from './gateway/turn-calls.ts';
import { briefing } from './prompts/briefing.ts';
import { stepMessage } from './prompts/steps.ts';
import type { RunContext } from './run-context.ts';
import { DraftWriter } from './state/draft-writer.ts';
import { StepLimits } from './step-limits.ts';

/** A run's talk with its engine. The process is only a cache: any turn can start over from the run's log. */
export class RunSession {
  private lease: Lease | undefined;
  private lost = false;
  private readonly run: RunContext;
  private readonly store: RunStore;

  constructor(run: RunContext, store: RunStore) {
    this.run = run;
    this.store = store;
  }

  get id(): string | undefined {
    return eventsOf(this.run.journal.events, 'session').at(-1)?.session;
  }

  async turn(request: StepRequest, settled: RunCard[]): Promise<TurnResult> {
    const { journal, bench, stopTurn } = this.run;
    const away = await abortable(bench.toolbox.ready(), stopTurn).catch(unlessAway);
    if (away) return { text: '', usage: NOTHING_USED, failure: { kind: 'tool-server', message: away.message } };
    const { lease, context } = this.lease?.alive ? { lease: this.lease, context: '' } : await this.open();
    stopTurn.throwIfAborted();

    const limits: StepLimits = new StepLimits(this.run, () => calls.busy);
    const calls = new TurnCalls(
      limits,
      request,
      settled.map(({ card }) => card.id),
    );
    let booked = NOTHING_USED;
    const drafts = this.draftWriter(request);
    const result = await lease.turn(
      stepMessage(request.task, context, settled),
      {
        after: lastFinishedTurn(journal.events),
        mayChange: request.task.step === 'act',
        admit: (call, input) => calls.admit(call, input),
        onUnoffered: (call, input) => calls.noteUnoffered(call, input),
        callTool: (server, name, args) => calls.callTool(server, name, args),
        onThought: (text) => journal.note({ type: 'ceo_thinking', text }),
        onDraft: drafts?.update.bind(drafts),
        onSpent: (soFar) => {
          journal.note({ type: 'spent', usage: subtractUsage(soFar, booked) }).catch(() => {});
          booked = soFar;
        },
        onSignOfLife: () => limits.onSignOfLife(),
        onSession: async (session) => {
          this.lost = false;
          if (session !== this.id) await journal.note({ type: 'session', session });
        },
      },
      limits.run.stopTurn,
    );
    drafts?.close();
    if (result.failure) await this.close();
    if (result.failure?.kind === 'session-lost') this.lost = true;
    await calls.close();
    limits.end();
    return {
      ...result,
      usage: subtractUsage(result.usage, booked),
      failure: result.failure && (limits.reached ?? result.failure),
    };
  }

  async close(): Promise<void> {
    const { lease } = this;
    this.lease = undefined;
    await lease?.stop();
  }

  /** Only a chat or an editor's prompt is watched as it is written, and a check's verdict is not worth watching. */
  private draftWriter({ task: { step } }: StepRequest): DraftWriter | undefined {
    const { id, events, mask } = this.run.journal;
    const watched = ['chat', 'acp', 'builder'].includes(events[0].source) && (step === 'plan' || step === 'act');
    return watched ? new DraftWriter(this.store.draftPath(id), step, mask) : undefined;
  }

  private async open(): Promise<{ lease: Lease; context: string }> {
    await this.close();
    const { journal, bench } = this.run;
    const { memory } = bench.agent.spec;
    const conversation = bench.conversations.of(journal.events[0]);
    const resume = this.lost ? undefined : (this.id ?? conversation.session);
    const budgetUsd = bench.allowance(costOf(journal.events) ?? 0);
    const context =
      resume && this.leftInGoodOrder()
        ? ''
        : briefing(
            journal.events,
            memory ? bench.memory.recall() : '',
            resume ? [] : this.summaries(conversation.runs),
          );
    this.lease = await bench.engines.take({ resume, budgetUsd }, this.run.stopTurn);
    return { lease: this.lease, context };
  }

  /** The last process finished its turn and was closed for a wait, so its transcript is whole. */
  private leftInGoodOrder(): boolean {
    const [turn, wait] = eventsOf(this.run.journal.events, ...STEP_NAMES, 'step_started', 'waiting').slice(-3, -1);
    return wait?.type === 'waiting' && turn !== undefined && 'text' in turn;
  }

  private summaries(runs: string[]): RunSummary[] {
    return runs.flatMap((id) => {
      const history = this.store.find(id);
      return history ? [summarize(id, history)] : [];
    });
  }
}

function unlessAway(error: unknown): ServerAwayError {
  if (error instanceof ServerAwayError) return error;
  throw error;
}
