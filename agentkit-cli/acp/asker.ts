import { methods, type PermissionOption } from '@agentclientprotocol/sdk';
import pRetry from 'p-retry';
import { writtenAnswer } from '../../domain/cards/answer.ts';
import { APPROVE, type Card, DISMISS } from '../../domain/cards/card.ts';
import { ConflictError, messageOf, NotFoundError } from '../../domain/errors.ts';
import { untoldCards } from '../../domain/run/cards.ts';
import type { RunEvent } from '../../domain/run/events.ts';
import { parse } from '../../domain/validate.ts';
import { cardText } from '../card-text.ts';
import { printable } from '../output.ts';
import { terminalSender } from '../owner.ts';
import type { StdioAgent } from '../stdio-agent.ts';
import { answerIn, formFor } from './card-form.ts';
import type { Editor } from './editor.ts';
import { cardAsToolCall, said } from './narrator.ts';

/** A client can answer before the card's workflow has started. */
const UNTIL_IT_EXISTS = { retries: 60, minTimeout: 25, maxTimeout: 1000 };

/** Puts a run's blocking cards to the person in the editor. An answer from elsewhere withdraws the question. */
export class EditorAsker {
  private readonly asked = new Map<string, AbortController>();
  private readonly host: StdioAgent;
  private readonly editor: Editor;

  constructor(host: StdioAgent, editor: Editor) {
    this.host = host;
    this.editor = editor;
  }

  hear(event: RunEvent, run: string): void {
    if (event.type === 'card_settled') this.asked.get(event.card)?.abort();
    if (event.type !== 'card_delivered' || this.asked.has(event.card)) return;
    // By the whole log, since this event may be an old one.
    const known = untoldCards(this.host.store.get(run)).find(({ card }) => card.id === event.card);
    if (!known || known.settlement) return;

    const withdrawn = new AbortController();
    this.asked.set(event.card, withdrawn);
    this.ask(known.card, withdrawn.signal).catch((error) => {
      if (withdrawn.signal.aborted && !(error instanceof ConflictError)) return;
      const next = error instanceof ConflictError ? '' : ' The card still waits in the Inbox.';
      this.editor.show([said('agent_thought_chunk', `No answer was taken here. ${messageOf(error)}${next}\n\n`)]);
    });
  }

  private async ask(card: Card, signal: AbortSignal): Promise<void> {
    const given = await (isYesOrNo(card) ? this.askPermission(card, signal) : this.askByForm(card, signal));
    if (given === undefined) return;
    const written = parse(writtenAnswer, given);
    const { cards } = await this.host.connected();
    // Tried even if the question was withdrawn, so that a late answer is told that it did not count.
    await pRetry(() => cards.answer(card.id, written, { ...terminalSender(), via: this.editor.name }), {
      ...UNTIL_IT_EXISTS,
      shouldRetry: ({ error }) => error instanceof NotFoundError && !signal.aborted,
    });
  }

  private async askPermission(card: Card, cancellationSignal: AbortSignal): Promise<unknown> {
    const { client, sessionId } = this.editor;
    const no = card.actions.find(({ style }) => style === 'danger') ?? { id: DISMISS, label: 'Dismiss' };
    const options: PermissionOption[] = [
      { optionId: APPROVE, name: 'Approve', kind: 'allow_once' },
      { optionId: no.id === APPROVE ? DISMISS : no.id, name: 'Deny', kind: 'reject_once' },
    ];
    const { outcome } = await client.request(
      methods.client.session.requestPermission,
      { sessionId, toolCall: cardAsToolCall(card), options },
      { cancellationSignal },
    );
    return outcome.outcome === 'selected' ? { action: outcome.optionId } : undefined;
  }

  /** Not as a permission: a client that is set to allow everything would pick an answer in the owner's name. */
  private async askByForm(card: Card, cancellationSignal: AbortSignal): Promise<unknown> {
    const { client, sessionId, showsForms } = this.editor;
    if (!showsForms) return undefined;
    const message = printable(cardText(card));
    const reply = await client.request(
      methods.client.elicitation.create,
      { mode: 'form', sessionId, toolCallId: card.id, message, requestedSchema: formFor(card) },
      { cancellationSignal },
    );
    return reply.action === 'accept' && 'content' in reply ? answerIn(card, Object(reply.content)) : undefined;
  }
}

function isYesOrNo({ type, actions, inputs, options }: Card): boolean {
  return type === 'approval_needed' && actions.some(({ id }) => id === APPROVE) && !inputs?.length && !options;
}
