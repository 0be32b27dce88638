import { createInterface } from 'node:readline/promises';
import { AlreadySettledError, type Cards } from '../client/cards/cards.ts';
import { writtenAnswer } from '../domain/cards/answer.ts';
import { APPROVE, type Card, DISMISS, isBlocking } from '../domain/cards/card.ts';
import { messageOf } from '../domain/errors.ts';
import type { RunEvent } from '../domain/run/events.ts';
import { parse } from '../domain/validate.ts';
import { cardText } from './card-text.ts';
import { printable } from './output.ts';
import { terminalSender } from './owner.ts';

const EDIT = 'edit';
const SHORTHANDS: Record<string, string> = { y: APPROVE, yes: APPROVE, n: 'deny', no: 'deny' };

type Question = (prompt: string, prefilled?: string) => Promise<string>;

/** Puts a run's blocking cards to the person at the terminal, one at a time. An answer from elsewhere ends the question. */
export class TerminalAsker {
  private readonly open = new Map<string, AbortController>();
  private unasked: Card[] = [];
  private asking = Promise.resolve();
  private readonly cards: Cards;

  constructor(cards: Cards) {
    this.cards = cards;
  }

  hear(event: RunEvent): void {
    if (event.type === 'card_opened' && isBlocking(event.card)) {
      this.open.set(event.card.id, new AbortController());
      this.unasked.push(event.card);
    }
    if (event.type === 'card_settled') this.open.get(event.card)?.abort();
    // Only now, so that the step's progress does not run through the question.
    if (event.type === 'waiting' || (event.type === 'card_delivered' && this.unasked.some((card) => card.cutOff))) {
      for (const card of this.unasked.splice(0)) this.asking = this.asking.then(() => this.ask(card));
    }
  }

  private async ask(card: Card): Promise<void> {
    const signal = this.open.get(card.id)?.signal;
    if (signal?.aborted || process.stdin.readableEnded) return;
    process.stderr.write(`\n${printable(cardText(card))}\n\n`);
    const terminal = createInterface({ input: process.stdin, output: process.stderr });
    terminal.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
    const question: Question = (prompt, prefilled = '') => {
      const answer = terminal.question(`${printable(prompt)}: `, { signal });
      terminal.write(prefilled);
      return answer.then((text) => text.trim());
    };
    let closed = false;
    terminal.once('close', () => {
      closed = true;
    });

    while (!closed && !signal?.aborted) {
      try {
        await this.cards.answer(card.id, parse(writtenAnswer, await interview(card, question)), terminalSender());
        break;
      } catch (error) {
        if (!signal?.aborted) process.stderr.write(`${printable(messageOf(error))}\n`);
        if (error instanceof AlreadySettledError) break;
      }
    }
    terminal.close();
  }
}

async function interview(card: Card, question: Question): Promise<unknown> {
  const choices = [...card.actions.map(({ id }) => id), ...(card.call ? [EDIT] : []), DISMISS];
  const typed = await question(`Your answer (${choices.join(', ')})`);
  const action = choices.find((id) => [typed, typed.toLowerCase(), SHORTHANDS[typed.toLowerCase()]].includes(id));
  if (!action) throw new Error(`Type one of ${choices.join(', ')}.`);
  if (action === EDIT && card.call) {
    return { action: APPROVE, input: JSON.parse(await question('Arguments', JSON.stringify(card.call.input))) };
  }
  if (action === DISMISS || (action === APPROVE && card.call)) return { action };

  const option = card.options && ((await question('Option')) || undefined);
  const values: Record<string, string> = {};
  for (const { name, label } of card.inputs ?? []) values[name] = await question(label);
  return { action, option, values, note: await question('A note for the agent, if any') };
}
