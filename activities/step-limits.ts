import prettyMs from 'pretty-ms';
import type { EngineFailure } from './engines/engine.ts';
import type { RunContext } from './run-context.ts';

const CALL_GRACE_MS = 2000;

/** Stops one attempt at a step that runs too long, falls silent, or makes too many calls. */
export class StepLimits {
  /** The run, with signals that also fire when a limit is reached. */
  readonly run: RunContext;
  reached: EngineFailure | undefined;
  private readonly turn = new AbortController();
  private readonly calls = new AbortController();
  private readonly idle: NodeJS.Timeout;
  private readonly timers: NodeJS.Timeout[];
  private callsMade = 0;

  constructor(run: RunContext, isCalling: () => boolean) {
    const { stepTime, stepIdle } = run.bench.agent.spec.limits;
    this.run = {
      ...run,
      stopTurn: AbortSignal.any([run.stopTurn, this.turn.signal]),
      abandonCalls: AbortSignal.any([run.abandonCalls, this.calls.signal]),
    };
    this.idle = setTimeout(() => {
      if (isCalling()) this.idle.refresh();
      else
        this.stop({
          kind: 'hung',
          message: `The engine was silent for ${prettyMs(stepIdle)} (limits.stepIdle), and was stopped.`,
        });
    }, stepIdle);
    const overtime = `A step took over ${prettyMs(stepTime)}, and was stopped. Raise limits.stepTime if that is too little.`;
    this.timers = [this.idle, setTimeout(() => this.stop({ kind: 'refused', message: overtime }), stepTime)];
  }

  onSignOfLife(): void {
    this.idle.refresh();
  }

  /** Throws in place of the first call too many. */
  countCall(): void {
    const { stepCalls } = this.run.bench.agent.spec.limits;
    if (++this.callsMade <= stepCalls) return;
    const message = `A step made over ${stepCalls} tool calls, and was stopped. Raise limits.stepCalls if that is too few.`;
    this.stop({ kind: 'refused', message });
    throw new Error(message);
  }

  end(): void {
    for (const timer of this.timers) clearTimeout(timer);
  }

  private stop(failure: EngineFailure): void {
    if (this.reached) return;
    this.reached = failure;
    this.turn.abort();
    this.timers.push(setTimeout(() => this.calls.abort(), CALL_GRACE_MS));
  }
}
