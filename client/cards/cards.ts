import { randomUUID } from 'node:crypto';
import { type Client, WorkflowFailedError } from '@temporalio/client';
import { answerTo, type WrittenAnswer } from '../../domain/cards/answer.ts';
import {
  ASK_AGAIN,
  CARD_UPDATE_WORKFLOW,
  CARD_WORKFLOW,
  CARDS_QUEUE,
  type Card,
  type CardUpdate,
  type CardView,
  closedFromOutside,
  DECIDE_SIGNAL,
  type Decision,
  type Settlement,
} from '../../domain/cards/card.ts';
import { CARD_LIMITS } from '../../domain/cards/content.ts';
import { describeSettlement, viewOf } from '../../domain/cards/view.ts';
import { ConflictError, messageOf, NotFoundError, TooLargeError, UserError } from '../../domain/errors.ts';
import { requestAgain } from '../report/ask-again.ts';
import { askAgain } from '../runs/workflow.ts';
import { readStart } from '../temporal/read-start.ts';
import { unlessGone } from '../temporal/unless.ts';

export interface Sender {
  by: string;
  via: string;
  /** For an answer that was first given elsewhere: the id that it has there. */
  id?: string;
}

export interface Answered {
  card: CardView;
  /** The run that asks again, if that was the answer. */
  run?: string;
}

export class AlreadySettledError extends ConflictError {
  readonly card: CardView;

  constructor(card: CardView, settlement: Settlement) {
    super(`Card ${card.id} is no longer waiting: it was ${describeSettlement(settlement)}.`);
    this.card = card;
  }
}

/** Reads and answers the cards of every agent in the namespace. It needs nothing but Temporal. */
export class Cards {
  /** Hears of what this process settles, sooner than a list would show it. */
  onSettled: (settlement: Settlement) => void = () => {};
  private readonly client: Client;

  constructor(client: Client) {
    this.client = client;
  }

  async get(id: string): Promise<CardView> {
    const card = await this.asMade(id);
    const { status } = await this.client.workflow.getHandle(id).describe();
    return viewOf(card, status.name === 'RUNNING' ? undefined : await this.settlement(id), await this.latestUpdate(id));
  }

  async asMade(id: string): Promise<Card> {
    const card = /^[\w-]{1,100}$/.test(id) ? await readStart<Card | null>(this.client, id, CARD_WORKFLOW) : undefined;
    if (card?.id === id) return card;
    throw new NotFoundError(`There is no card ${JSON.stringify(id)}. List the cards to see their ids.`);
  }

  /** Throws AlreadySettledError, which says who won, unless this is the first answer. */
  async answer(id: string, written: WrittenAnswer, sender: Sender): Promise<Answered> {
    const at = new Date().toISOString();
    const card = await this.asMade(id);
    if (written.action === ASK_AGAIN) return this.askAgain(id);
    const decision: Decision = { ...answerTo(card, written), ...sender, card: id, id: sender.id ?? randomUUID(), at };
    if (decision.input && card.call) await checkEdit(decision.input, card.call.inputSchema);

    await this.client.workflow.getHandle(id).signal(DECIDE_SIGNAL, decision).catch(unlessGone);
    const own = await this.settlement(id);
    this.onSettled(own);
    const update = card.remote && (await this.latestUpdate(id));
    const settlement = update?.confirmed ?? own;
    if (settlement.decision?.id !== decision.id) throw new AlreadySettledError(viewOf(card, own, update), settlement);
    return { card: viewOf(card, own, update) };
  }

  /** Resolves when the card is settled. */
  async settlement(id: string): Promise<Settlement> {
    const workflow = this.client.workflow.getHandle<() => Promise<Settlement | null>>(id);
    const result = await workflow.result().catch((error) => {
      if (!(error instanceof WorkflowFailedError)) throw error;
    });
    return result?.card === id && result.status
      ? result
      : closedFromOutside(id, (await workflow.describe()).closeTime ?? new Date());
  }

  async update(update: Omit<CardUpdate, 'at'>): Promise<void> {
    await this.client.workflow.start(CARD_UPDATE_WORKFLOW, {
      workflowId: `${update.card}/update`,
      workflowIdConflictPolicy: 'TERMINATE_EXISTING',
      taskQueue: CARDS_QUEUE,
      memo: { update: { ...update, at: new Date().toISOString() } },
    });
  }

  private async latestUpdate(id: string): Promise<CardUpdate | undefined> {
    const described = await this.client.workflow.getHandle(`${id}/update`).describe().catch(unlessGone);
    const update = described?.memo?.update as CardUpdate | null | undefined;
    return update?.card === id ? update : undefined;
  }

  private async askAgain(id: string): Promise<Answered> {
    const card = await this.get(id);
    if (!card.actions.some((action) => action.id === ASK_AGAIN)) {
      throw new ConflictError(
        `Only a tool approval that has expired can be asked again, and card ${id} is ${card.status}.`,
      );
    }
    if (!card.remote) return { card, run: await askAgain(this.client, card) };
    await requestAgain(this.client, id);
    return { card };
  }
}

async function checkEdit(input: unknown, schema: object): Promise<void> {
  if (Buffer.byteLength(JSON.stringify(input)) > CARD_LIMITS.bytes)
    throw new TooLargeError('input: the limit is 256 KB.');
  const { AjvJsonSchemaValidator } = await import('@modelcontextprotocol/sdk/validation/ajv');
  // A server would drop a misspelt argument in silence, so only those that its schema names are taken.
  const closed = 'properties' in schema ? { additionalProperties: false, ...schema } : schema;
  let check: (input: unknown) => { valid: boolean; errorMessage?: string };
  try {
    check = new AjvJsonSchemaValidator().getValidator(closed);
  } catch (error) {
    throw new UserError(
      `The tool's schema cannot check an edit (${messageOf(error)}). Approve the call as it is, or ask for changes.`,
    );
  }
  const { valid, errorMessage = '' } = check(input);
  if (!valid) throw new UserError(`The edit does not fit the tool: ${errorMessage.replace(/\bdata\b/g, 'input')}.`);
}
