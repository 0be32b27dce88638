import type { StepResult } from '../domain/run/activities.ts';

/** Temporal asks within milliseconds. If it has not by now, it is away, or the workflow has been ended there. */
const ASKED_WITHIN_MS = 10_000;

/**
 * A step that begins while Temporal is still recording the one before it, so that the engine never waits for the
 * hand-off. It may only think: its tool calls are held until the workflow has asked for the step.
 */
export class HeadStart {
  private readonly claimed = Promise.withResolvers<void>();
  readonly asked = this.claimed.promise;
  private readonly result: Promise<StepResult>;
  private readonly overdue: NodeJS.Timeout;
  readonly turn: number;

  constructor(turn: number, take: () => Promise<StepResult>, giveUp: () => void) {
    this.turn = turn;
    this.overdue = setTimeout(giveUp, ASKED_WITHIN_MS);
    this.result = take();
    // Even a failure is kept for the workflow, which would otherwise have the step tried once more.
    this.result.catch(() => {}).finally(() => this.forget());
  }

  claim(): Promise<StepResult> {
    this.forget();
    this.claimed.resolve();
    return this.result;
  }

  private forget(): void {
    clearTimeout(this.overdue);
  }
}
