import { HAPPENED } from '../../domain/cards/call-cards.ts';
import { APPROVE, type Decision, DISMISS, HAND_BACK } from '../../domain/cards/card.ts';
import type { RunCard } from '../../domain/run/cards.ts';
import { isMcpTool, type ToolUse } from '../../domain/run/ledger.ts';
import { clip } from '../../domain/text.ts';
import { paragraphs, quote } from './quote.ts';

const RETOLD_INPUT = 300;
const RETOLD_RESULT = 20_000;

export const NO_ONE_TO_ASK =
  'This needs an answer from the owner, and there is no one to ask in this run, so the answer is no.';

export const HOLDS_A_SECRET =
  "This call holds one of the agent's secrets, which is never stored, so it cannot wait for approval.";

export const BLOCKED =
  'A card is waiting for the owner, so you may read and raise more cards, but not change anything. End your turn; you can make this call when the answers come.';

export function whileWaiting({ card }: RunCard): string {
  const what = card.tool ? 'This call has not been made: it is waiting for the owner' : 'This is waiting for the owner';
  return `${what} (card ${card.id}). Do not repeat it. Raise any other cards or calls that need an answer, then end your turn; you will be told every answer.`;
}

export function answers(cards: RunCard[]): string {
  return paragraphs('Your cards have been settled:', ...cards.map(answer));
}

function answer(known: RunCard): string {
  const { card, settlement } = known;
  const call = card.cutOff ?? (card.tool ? { tool: card.tool, input: card.call?.input } : undefined);
  const subject = call ? `${call.tool} ${clip(JSON.stringify(call.input), RETOLD_INPUT)}` : JSON.stringify(card.title);
  const decision = settlement?.decision;
  const note = decision?.note && `The owner's note: ${decision.note}`;
  return [`Card ${card.id}, ${subject}`, decision ? decided(known, decision) : undecided(known), note]
    .filter(Boolean)
    .join('\n');
}

function undecided({ settlement }: RunCard): string {
  return settlement?.status === 'expired'
    ? 'It expired: nobody answered in time. That counts as no. Do not ask again; the owner can.'
    : 'It was closed without an answer. That counts as no.';
}

function decided(known: RunCard, { action, option, values, input }: Decision): string {
  const { card, permits } = known;
  if (permits)
    return `${action === APPROVE ? 'Approved' : 'It was cut off, and the owner says to run it again'}${input ? ', with edits' : ''}. ${permitted(known, permits, input !== undefined)}`;
  if (card.cutOff)
    return `It was cut off. ${action === HAPPENED ? 'The owner confirms that it took effect' : 'The owner says to skip it'}. Do not make it again.`;
  if (action === DISMISS) return 'The owner dismissed it. That is a no.';
  if (action === HAND_BACK) return 'The owner handed it back: it needs changes. Revise it and ask again.';
  if (card.tool) return 'The owner denied it, so the call was not made. Do not try it another way.';
  const label = card.actions.find(({ id }) => id === action)?.label;
  return `The owner answered: ${JSON.stringify({ action, label, option, values })}`;
}

function permitted({ made, refusal, told }: RunCard, { tool, input }: ToolUse, edited: boolean): string {
  if (refusal) return `But it could not be made: ${refusal}`;
  if (!made && told) return 'You did not make the call, and the approval has lapsed.';
  if (!made && !isMcpTool(tool))
    return `Call ${tool} now with exactly this input, and it will run once:\n${JSON.stringify(input)}`;
  const how = made?.result?.ok ? 'worked' : 'failed';
  return `The call was made for you${edited ? ` with ${JSON.stringify(input)}` : ''}, so do not repeat it. It ${how}:\n${quote('result', clip(made?.result?.output ?? '', RETOLD_RESULT))}`;
}
