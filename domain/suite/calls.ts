import { namesTool, parseRule } from '../policy/rule.ts';
import { cardsOf } from '../run/cards.ts';
import { eventsOf, type RunEvent } from '../run/events.ts';
import type { CaseCall } from './results.ts';

const OWNER_CARD_TOOL = 'mcp__agentkit__emit_owner_card';

/** Every call that a run made or tried, in order. A card is listed as the call that raised it. */
export function callsOf(events: readonly RunEvent[]): CaseCall[] {
  const outputs = new Map(eventsOf(events, 'call_finished').map(({ call, output }) => [call, output]));
  const cards = new Map(cardsOf(events).map((known) => [known.card.id, known]));
  return events.flatMap((event): CaseCall[] => {
    if (event.type === 'call_refused')
      return [{ tool: event.tool, input: event.input, outcome: 'refused', output: event.reason }];
    if (event.type === 'call_started') {
      const output = outputs.get(event.call) ?? 'The call was cut off.';
      const approved = event.card ? '(The owner was asked first, and approved.) ' : '';
      return [{ tool: event.tool, input: event.input, outcome: event.standIn ?? 'ran', output: approved + output }];
    }
    const known = event.type === 'card_opened' ? cards.get(event.card.id) : undefined;
    if (!known || known.made || known.refusal || known.card.cutOff) return [];

    const { card, settlement } = known;
    const { action, note, option, values } = settlement?.decision ?? {};
    const output = action ? `The owner answered: ${JSON.stringify({ action, note, option, values })}` : 'No answer.';
    if (card.tool) return [{ tool: card.tool, input: card.call?.input, outcome: 'unapproved', output }];
    const { type, title, description, reportContent, options, attachments } = card;
    const input = { type, title, description, reportContent, options, attachments };
    return [{ tool: OWNER_CARD_TOOL, input, outcome: 'ran', output }];
  });
}

/** `pattern` is a tool as a rule names it, with wildcards and no scope. */
export function isTool(pattern: string, tool: string): boolean {
  return namesTool(parseRule(pattern), tool);
}

/** Takes a case's replies in turn. The last one stands for all that follow. */
export function inTurn<T>(replies: readonly T[], used: number): T | undefined {
  return replies[used] ?? replies.at(-1);
}
