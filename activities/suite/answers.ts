import {
  type Answer,
  type Card,
  closedFromOutside,
  declines,
  isBlocking,
  type Settlement,
} from '../../domain/cards/card.ts';
import { matchesWildcard } from '../../domain/policy/wildcard.ts';
import { cardsOf, isOver, untoldCards } from '../../domain/run/cards.ts';
import { inTurn } from '../../domain/suite/calls.ts';
import type { TestCase } from '../../domain/suite/cases.ts';
import { settleCard } from '../cards/settle.ts';
import type { RunContext } from '../run-context.ts';

type Answers = TestCase['answers'];

/** In a test, settles the cards that the run waits for. One that the case has no answer to is a no. */
export async function answerFromCase(run: RunContext): Promise<void> {
  const answers = run.bench.agent.underTest?.answers ?? {};
  const raised = cardsOf(run.journal.events).map(({ card }) => card);
  for (const { card, settlement } of untoldCards(run.journal.events).filter((known) => !isOver(known))) {
    const key = keyFor(card, answers);
    const turn = raised.filter((other) => keyFor(other, answers) === key).indexOf(card);
    const written = key === undefined ? undefined : inTurn(answers[key] ?? [], turn);
    await settleCard(run, settlement ?? settlementOf(card, written && fitted(written, card)));
  }
}

function keyFor(card: Card, answers: Answers): string | undefined {
  if (!isBlocking(card) || card.cutOff) return undefined;
  const names = card.tool ? [card.tool] : [card.title, card.type];
  return Object.keys(answers).find((key) =>
    names.some((name) => matchesWildcard(key.toLowerCase(), name.toLowerCase())),
  );
}

/** A case cannot know how the model will word its buttons and options, so text that names none of them is a note. */
function fitted({ action: said, note, option, values }: Answers[string][number], card: Card): Answer | undefined {
  const named = (choices: { id: string; label: string }[] = [], text = said): string | undefined =>
    choices.find(({ id, label }) => [id, label].some((name) => name.toLowerCase() === text?.toLowerCase()))?.id;
  const pressed = named(card.actions);
  const action = pressed ?? (card.tool ? undefined : card.actions.find((button) => !declines(button))?.id);
  if (action === undefined) return undefined;
  return {
    action,
    option: named(card.options, option) ?? option,
    note: [pressed ? undefined : said, note].filter(Boolean).join('\n') || undefined,
    values: Object.keys(values).length > 0 ? values : undefined,
  };
}

function settlementOf({ id }: Card, answer: Answer | undefined): Settlement {
  if (!answer) return closedFromOutside(id, new Date());
  const at = new Date().toISOString();
  return { card: id, status: 'handled', at, decision: { ...answer, card: id, id, by: 'the case', via: 'test', at } };
}
