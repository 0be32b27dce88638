import type { Client } from '@temporalio/client';
import type { Agent } from '../../client/agent/load.ts';
import { storeAttachment } from '../../client/cards/attachments.ts';
import { Cards } from '../../client/cards/cards.ts';
import { digest } from '../../client/digest.ts';
import { type Draft, unknownOutcomeDraft } from '../../domain/cards/call-cards.ts';
import { type Card, isBlocking } from '../../domain/cards/card.ts';
import { CARD_LIMITS } from '../../domain/cards/content.ts';
import { messageOf, UserError } from '../../domain/errors.ts';
import { RAISE_SIGNAL } from '../../domain/run/activities.ts';
import { cardsOf, isOver, outcomeOf, type RunCard } from '../../domain/run/cards.ts';
import type { LedgerEntry } from '../../domain/run/ledger.ts';
import { clip } from '../../domain/text.ts';
import type { Journal } from '../state/journal.ts';

/** Temporal could not be reached. The log has what is owed, and a retry delivers it. */
export class UndeliveredError extends Error {}

export interface Raising {
  turn: number;
  /** What the card says. Raising it again gives the same card, until the agent has been told its answer. */
  identity: unknown;
  /** The cards whose answers the agent is being told in this turn. */
  telling?: string[];
  expiresInMs?: number;
  files?: Buffer[];
}

interface Delivery {
  /** The run is ending, so no approved call will be made any more. */
  over?: boolean;
  /** Hand over the open cards even if that was done before. The workflow ignores those that it has. */
  again?: boolean;
}

/** A run's dealings with the Inbox. Everything goes into the run's log first, and from there to Temporal. */
export class CardDesk {
  private delivering: Promise<unknown> = Promise.resolve();
  private readonly journal: Journal;
  private readonly agent: Agent;
  private readonly client: Client;
  /** Whether anyone would see a card that needs an answer. */
  readonly canAsk: boolean;

  constructor(journal: Journal, agent: Agent, client: Client, canAsk: boolean) {
    this.journal = journal;
    this.agent = agent;
    this.client = client;
    this.canAsk = canAsk;
  }

  /** Throws a UserError, for the model to read, if the card is past a limit. */
  async raise(draft: Draft, { turn, identity, telling = [], expiresInMs, files = [] }: Raising): Promise<RunCard> {
    const { journal } = this;
    const key = digest(identity);
    const answered = cardsOf(journal.events).filter(
      (other) => other.key === key && (other.told || telling.includes(other.card.id)),
    );
    const id = `${draft.tool ? 'ap' : 'card'}-${digest(journal.id, key, answered.length).slice(0, 16)}`;
    const known = (): RunCard | undefined => cardsOf(journal.events).find(({ card }) => card.id === id);
    if (!known() && !draft.cutOff) this.checkLimits(draft);
    if (!this.agent.underTest)
      for (const [index, file] of files.entries()) await storeAttachment(this.client, id, index, file);

    if (!known()) {
      const { name: agent, role } = this.agent.spec;
      const now = Date.now();
      const expiresAt = expiresInMs === undefined ? undefined : new Date(now + expiresInMs).toISOString();
      const card: Card = {
        ...draft,
        id,
        agent,
        role,
        run: journal.id,
        createdAt: new Date(now).toISOString(),
        expiresAt,
      };
      await journal.commit({ type: 'card_opened', turn, key, card });
      this.deliver().catch(() => {});
    }
    return known() as RunCard;
  }

  /** Throws a UserError if there is no one to ask: the run cannot go on without knowing. */
  async raiseUnknownOutcomes(calls: LedgerEntry[]): Promise<void> {
    for (const call of calls) {
      if (!this.canAsk) {
        throw new UserError(
          `The call ${call.tool} ${clip(JSON.stringify(call.input), 500)} was cut off, so its outcome is unknown. It was not sent again. See whether it took effect before you retry the run.`,
        );
      }
      await this.raise(unknownOutcomeDraft(call), { turn: call.turn, identity: call.call });
    }
  }

  /** Puts an approval of an earlier run to the owner again. */
  async raiseAgain(expired: string): Promise<void> {
    const card = await new Cards(this.client).asMade(expired);
    await this.raise(
      { ...card, revises: expired },
      { turn: 0, identity: expired, expiresInMs: this.agent.spec.approveTimeout },
    );
  }

  /** Hands new cards to the run's workflow, and tells the Inbox what came of approved calls. */
  deliver(how: Delivery = {}): Promise<void> {
    const delivery = this.delivering.then(() => this.deliverOwed(how));
    this.delivering = delivery.catch(() => {});
    return delivery.catch((error) => Promise.reject(new UndeliveredError(messageOf(error))));
  }

  private async deliverOwed({ over = false, again = false }: Delivery): Promise<void> {
    // A test's cards stay in its log, where its case answers them.
    if (this.agent.underTest) return;
    const { journal, client } = this;
    for (const known of cardsOf(journal.events)) {
      const card = known.card.id;
      if (!over && (!known.delivered || (again && isBlocking(known.card) && !isOver(known)))) {
        await client.workflow.getHandle(journal.id).signal(RAISE_SIGNAL, known.card);
        await journal.note({ type: 'card_delivered', card });
      }
      const outcome = outcomeOf(known, over);
      if (!outcome || outcome.status === known.published?.status) continue;
      await new Cards(client).update({ card, outcome });
      await journal.note({ type: 'card_outcome', card, ...outcome });
    }
  }

  private checkLimits(draft: Draft): void {
    const sizeOf = (card: Draft): number => Buffer.byteLength(JSON.stringify(card));
    const earlier = cardsOf(this.journal.events).map(({ card }) => card);
    if (sizeOf(draft) > CARD_LIMITS.bytes) {
      throw new UserError(
        'This is too large to put to the owner: a card holds 256 KB. Shorten it, split it, or attach a file.',
      );
    }
    if (
      earlier.length >= CARD_LIMITS.perRun ||
      earlier.reduce((sum, card) => sum + sizeOf(card), 0) > CARD_LIMITS.bytesPerRun
    ) {
      throw new UserError(
        `A run may raise ${CARD_LIMITS.perRun} cards, or 8 MB of them, and this one has. Say what is left in your reply.`,
      );
    }
  }
}
