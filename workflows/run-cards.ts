import {
  CancellationScope,
  type ChildWorkflowHandle,
  condition,
  defineSignal,
  setHandler,
  startChild,
} from '@temporalio/workflow';
import {
  type Card,
  cardWorkflowOptions,
  closedFromOutside,
  isBlocking,
  type Settlement,
} from '../domain/cards/card.ts';
import { RAISE_SIGNAL } from '../domain/run/activities.ts';
import { settle } from './activities.ts';
import { card as cardWorkflow } from './card.ts';

/** The cards that a run raises. Each is a child workflow, and each answer is acted on as soon as it comes. */
export class RunCards {
  private readonly seen = new Set<string>();
  private starting = 0;
  private blocking = 0;
  private failure: unknown;
  private readonly run: string;

  constructor(run: string) {
    this.run = run;
    setHandler(defineSignal<[Card | null]>(RAISE_SIGNAL), (card) => {
      if (card?.run !== run || this.seen.has(card.id)) return;
      this.seen.add(card.id);
      this.follow(card).catch((error) => {
        this.failure ??= error;
      });
    });
  }

  /** Resolves when every blocking card has been answered, and every approved call made. */
  async settled(): Promise<void> {
    await condition(() => this.blocking === 0 || this.failure !== undefined);
    if (this.failure) throw this.failure;
  }

  /** A child that has not started when its parent ends never does. */
  started(): Promise<void> {
    return condition(() => this.starting === 0);
  }

  private async follow(card: Card): Promise<void> {
    if (!isBlocking(card)) return void (await this.start(card).catch(() => {}));
    this.blocking++;
    const result = await this.start(card)
      .then((child): Promise<Settlement | null> => child.result())
      .catch(() => null);
    const settlement = result?.card === card.id && result.status ? result : closedFromOutside(card.id, new Date());
    await settle({ run: this.run, settlement });
    this.blocking--;
  }

  private start(card: Card): Promise<ChildWorkflowHandle<typeof cardWorkflow>> {
    this.starting++;
    const child = CancellationScope.nonCancellable(() =>
      startChild(cardWorkflow, {
        ...cardWorkflowOptions(card),
        parentClosePolicy: isBlocking(card) ? 'TERMINATE' : 'ABANDON',
      }),
    );
    return child.finally(() => this.starting--);
  }
}
