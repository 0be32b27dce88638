import { on } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, WorkflowExecutionInfo } from '@temporalio/client';
import {
  CARD_UPDATE_WORKFLOW,
  CARD_WORKFLOW,
  type CardHeader,
  type CardSummary,
  type CardUpdate,
  closedFromOutside,
  type Settlement,
} from '../../domain/cards/card.ts';
import type { CardFilter, CardPage, CardTally } from '../../domain/cards/filter.ts';
import { CardIndex } from './card-index.ts';
import { Cards } from './cards.ts';

const EVERYTHING = `WorkflowType IN ('${CARD_WORKFLOW}', '${CARD_UPDATE_WORKFLOW}')`;
const PENDING = `WorkflowType = '${CARD_WORKFLOW}' AND ExecutionStatus = 'Running'`;
const HISTORY = `${EVERYTHING} AND (ExecutionStatus != 'Running' OR WorkflowType = '${CARD_UPDATE_WORKFLOW}')`;
const POLL_MS = 200;
/** Temporal's lists trail events a little, so each look for changes overlaps the last by this much. */
const OVERLAP_MS = 2000;
const RECOUNT_MS = 10_000;

const shared = new WeakMap<Client, Inbox>();

/** A view of the namespace's card workflows. It reads history only when asked, and polls only while it is watched. */
export class Inbox {
  readonly cards: Cards;
  private readonly index = new CardIndex().setMaxListeners(0);
  private readonly loadHistory = retried(() => this.absorb(HISTORY));
  private lookedAt: number | undefined;
  private countedAt = Date.now();
  private looking: Promise<void> | undefined;
  private readonly client: Client;

  constructor(client: Client) {
    this.client = client;
    this.cards = new Cards(client);
    this.cards.onSettled = (settlement) => this.index.learn(settlement.card, { settlement });
  }

  /** One for all the servers of a process. It starts on the pending cards at once, so that no page waits for them. */
  static sharedOn(client: Client): Inbox {
    return shared.getOrInsertComputed(client, () => {
      const inbox = new Inbox(client);
      inbox.refresh().catch(() => {});
      return inbox;
    });
  }

  /** Pending cards are listed without waiting for history, however long that is. */
  async list(filter: CardFilter, limit: number, cursor?: string): Promise<CardPage> {
    await this.refresh();
    if (filter.status !== 'pending') await this.loadHistory();
    return this.index.page(filter, limit, cursor);
  }

  async tally(filter: Omit<CardFilter, 'status'>): Promise<CardTally> {
    await this.refresh();
    await this.loadHistory();
    return this.index.tally(filter);
  }

  /** Each card that appears or changes from now on. Resolves once nothing can be missed. */
  async watch(signal: AbortSignal): Promise<AsyncIterable<[CardSummary]>> {
    await this.refresh();
    const changes = on(this.index, 'change', { signal }) as AsyncIterable<[CardSummary]>;
    void (async () => {
      while (!signal.aborted) {
        await sleep(POLL_MS / 4);
        if (Date.now() - (this.lookedAt ?? 0) >= POLL_MS) await this.refresh().catch(() => sleep(POLL_MS));
      }
    })();
    return changes;
  }

  private refresh(): Promise<void> {
    this.looking ??= this.look().finally(() => {
      this.looking = undefined;
    });
    return this.looking;
  }

  private async look(): Promise<void> {
    const now = Date.now();
    if (this.lookedAt === undefined) {
      this.index.newsSince = new Date(now - OVERLAP_MS).toISOString();
      await this.absorb(PENDING);
    } else {
      const since = new Date(this.lookedAt - OVERLAP_MS).toISOString();
      // A SQL store gives open workflows a close time in 9999, so with no upper end this would read them all.
      const closed = `CloseTime BETWEEN '${since}' AND '2200-01-01T00:00:00Z'`;
      const opened = `ExecutionStatus = 'Running' AND StartTime > '${since}'`;
      await Promise.all([opened, closed].map((change) => this.absorb(`${EVERYTHING} AND ${change}`)));
    }
    this.lookedAt = now;
    if (now - this.countedAt < RECOUNT_MS) return;
    this.countedAt = now;
    this.recount().catch(() => {});
  }

  /** Mends what a list that trailed by more than the overlap, or a wrong clock, has made us miss. */
  private async recount(): Promise<void> {
    const believed = this.index.pendingIds();
    if ((await this.client.workflow.count(PENDING)).count === believed.length) return;
    const open = await this.absorb(PENDING);
    for (const id of believed) if (!open.has(id)) this.take(await this.client.workflow.getHandle(id).describe());
  }

  private async absorb(query: string): Promise<Set<string>> {
    const ids = new Set<string>();
    for await (const workflow of this.client.workflow.list({ query, pageSize: 1000 })) {
      ids.add(workflow.workflowId);
      this.take(workflow);
    }
    return ids;
  }

  /** Each fact must name its own card: whoever lacks the key can still copy one workflow's memo to another. */
  private take({
    workflowId: id,
    memo = {},
    closeTime,
  }: Pick<WorkflowExecutionInfo, 'workflowId' | 'memo' | 'closeTime'>): void {
    const { header, settlement, update } = memo as {
      header?: CardHeader;
      settlement?: Settlement;
      update?: CardUpdate;
    };
    if (update && `${update.card}/update` === id) this.index.learn(update.card, { update });
    if (header?.id !== id) return;
    const closed = closeTime && (settlement?.card === id ? settlement : closedFromOutside(id, closeTime));
    this.index.learn(id, { header, settlement: closed });
  }
}

/** Does the work once, or again if it failed. */
function retried(work: () => Promise<unknown>): () => Promise<unknown> {
  let done: Promise<unknown> | undefined;
  return () => {
    done ??= work().catch((error) => {
      done = undefined;
      throw error;
    });
    return done;
  };
}
