import { ApplicationFailure } from '@temporalio/workflow';
import type { Ending, LoopSettings, RunInput, StepResult, Task } from '../domain/run/activities.ts';
import { overBudget } from '../domain/run/summary.ts';
import { bookkeeping, listenForGo, step } from './activities.ts';
import { RunCards } from './run-cards.ts';

/** Takes a run's steps: each when the run holds a slot, within the budget, and across any wait for the owner. */
export class Steps {
  private readonly patiently = listenForGo();
  private readonly cards: RunCards;
  private turn = 0;
  private costUsd = 0;
  private budgetUsd = Number.POSITIVE_INFINITY;
  private readonly input: RunInput;

  constructor(input: RunInput) {
    this.input = input;
    this.cards = new RunCards(input.id);
  }

  async begin(): Promise<LoopSettings> {
    const loop = await this.patiently(() => bookkeeping.begin(this.input));
    this.budgetUsd = loop.budgetUsd ?? this.budgetUsd;
    return loop;
  }

  async take(task: Task, summary: string, next?: Task): Promise<StepResult> {
    let result = await this.takeTurn(task, summary, next);
    while (result.waiting) {
      await this.cards.settled();
      result = await this.takeTurn(task, `${summary}, with the owner's answers`, next);
    }
    return result;
  }

  async finish(reached: Ending): Promise<Ending> {
    const ending = await this.patiently(() => bookkeeping.finish(this.input.id, reached));
    await this.cards.started();
    return ending;
  }

  private async takeTurn(task: Task, summary: string, next?: Task): Promise<StepResult> {
    if (this.costUsd >= this.budgetUsd) throw ApplicationFailure.nonRetryable(overBudget(this.costUsd));
    const request = { run: this.input.id, turn: ++this.turn, task, next };
    const result = await this.patiently(() => step(request, summary));
    this.costUsd = result.costUsd ?? 0;
    return result;
  }
}
