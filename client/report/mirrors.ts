import type { Client } from '@temporalio/client';
import {
  CARD_WORKFLOW,
  type Card,
  type CardView,
  cardWorkflowOptions,
  closedFromOutside,
  DECIDE_SIGNAL,
  type Settlement,
} from '../../domain/cards/card.ts';
import { NotFoundError, UserError } from '../../domain/errors.ts';
import type { ReportRecord } from '../../domain/report/record.ts';
import type { CardReport } from '../../domain/report/reported-card.ts';
import { describeAttachment, storeAttachment } from '../cards/attachments.ts';
import type { Inbox } from '../cards/inbox.ts';
import { digest } from '../digest.ts';
import { unless, unlessGone, unlessStarted } from '../temporal/unless.ts';
import { requestedAgain, requestId } from './ask-again.ts';

/** Less than this between two clocks may be only the time on the wire. */
const SKEW_IGNORED_MS = 20_000;
const LONGEST_TIMER_MS = 100 * 365 * 24 * 60 * 60 * 1000;

/**
 * The manager's copies of one reporting agent's cards. Each is an ordinary card, so every Inbox shows it and takes its
 * answer. That answer is only a proposal: the agent's own card decides, and an update to the copy says how.
 * Ids are the agent's throughout.
 */
export class Mirrors {
  private readonly record: Pick<ReportRecord, 'key' | 'prefix' | 'agent' | 'state'>;
  private readonly client: Client;
  private readonly inbox: Inbox;

  constructor(record: Pick<ReportRecord, 'key' | 'prefix' | 'agent' | 'state'>, client: Client, inbox: Inbox) {
    this.record = record;
    this.client = client;
    this.inbox = inbox;
  }

  /** `skewMs` is how far the manager's clock is ahead of the agent's. Safe to repeat. */
  async take({ card, settlement, outcome }: CardReport, skewMs: number): Promise<void> {
    const { key, prefix, state } = this.record;
    const shifted = (at: string): string =>
      new Date(Date.parse(at) + (Math.abs(skewMs) > SKEW_IGNORED_MS ? skewMs : 0)).toISOString();
    const expiresAt = card.expiresAt && shifted(card.expiresAt);
    const copy: Card = {
      ...card,
      id: prefix + card.id,
      agent: key,
      role: state?.role ?? '',
      remote: { ...card.remote },
      revises: card.revises && prefix + card.revises,
      createdAt: shifted(card.createdAt),
      expiresAt: expiresAt && Date.parse(expiresAt) - Date.now() < LONGEST_TIMER_MS ? expiresAt : undefined,
    };
    const started = await this.client.workflow.start(CARD_WORKFLOW, cardWorkflowOptions(copy)).catch(unlessStarted);
    if (settlement) {
      const decision = settlement.decision && { ...settlement.decision, card: copy.id };
      await this.confirm({ ...settlement, card: copy.id, decision }, { outcome, description: card.description });
    } else if (!started && !card.remote?.yesOrNo) {
      await this.inbox.cards.update({ card: copy.id, description: card.description });
    }
  }

  /** For a card that the agent no longer waits on, and has not said why. */
  async close(id: string, { wasSent }: { wasSent: boolean }): Promise<void> {
    const copy = await this.find(id);
    if (!copy || (copy.status !== 'pending' && !copy.sending)) return;
    // An agent that knows only yes and no has no other way to confirm.
    const taken = wasSent && copy.remote?.yesOrNo;
    await this.confirm(taken ? await this.inbox.cards.settlement(copy.id) : closedFromOutside(copy.id, new Date()));
  }

  async find(id: string): Promise<CardView | undefined> {
    return this.inbox.cards.get(this.record.prefix + id).catch(unless(NotFoundError));
  }

  /** Whether its id is that of a copy which shows another call. */
  async reusesId({ card }: CardReport): Promise<boolean> {
    const copy = await this.find(card.id);
    return copy !== undefined && digest(copy.tool, copy.call?.input) !== digest(card.tool, card.call?.input);
  }

  /** Those that nobody here has answered. */
  async pendingIds(): Promise<string[]> {
    const { cards } = await this.inbox.list({ status: 'pending', agent: this.record.key }, Number.POSITIVE_INFINITY);
    return this.own(cards.map(({ id }) => id));
  }

  /** The expired approvals that the owner wants to see again, but for those that the agent has seen to. */
  async toAskAgain(seenTo: string[]): Promise<string[]> {
    for (const id of seenTo) await this.end(requestId(this.record.prefix + id));
    return this.own(await requestedAgain(this.client)).filter((id) => !seenTo.includes(id));
  }

  /** Takes only the very file that the card describes. */
  async attach(id: string, index: number, content: Buffer): Promise<void> {
    const described = (await this.find(id))?.attachments?.[index];
    if (!described) throw new NotFoundError(`No card ${JSON.stringify(id)} with such an attachment has been reported.`);
    if (describeAttachment(described.name, content).sha256 !== described.sha256 || content.length !== described.bytes)
      throw new UserError('This is not the file that the card describes: its size or its SHA-256 differs.');
    await storeAttachment(this.client, this.record.prefix + id, index, content);
  }

  private async confirm(
    settlement: Settlement,
    more: Pick<CardReport, 'outcome'> & { description?: string } = {},
  ): Promise<void> {
    const { card, decision } = settlement;
    // First, so that the copy never shows the agent's own answer as one that is on its way there.
    await this.inbox.cards.update({ card, confirmed: settlement, ...more });
    if (decision) await this.client.workflow.getHandle(card).signal(DECIDE_SIGNAL, decision).catch(unlessGone);
    else await this.end(card);
  }

  private async end(workflowId: string): Promise<void> {
    await this.client.workflow.getHandle(workflowId).terminate('Its agent no longer waits.').catch(unlessGone);
  }

  private own(ids: string[]): string[] {
    const { prefix } = this.record;
    return ids.flatMap((id) => (id.startsWith(prefix) ? id.slice(prefix.length) : []));
  }
}
