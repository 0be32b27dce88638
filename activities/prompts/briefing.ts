import prettyMs from 'pretty-ms';
import { cardsOf } from '../../domain/run/cards.ts';
import { eventsOf, type RunEvent } from '../../domain/run/events.ts';
import { type LedgerEntry, ledgerOf } from '../../domain/run/ledger.ts';
import type { RunHistory, RunSummary } from '../../domain/run/summary.ts';
import { clip } from '../../domain/text.ts';
import { answers } from './cards.ts';
import { paragraphs, quote } from './quote.ts';

const NOTABLE_WAIT_MS = 10 * 60 * 1000;
const RETOLD_REPLY = 4000;
const RETOLD_CALL = 600;

/** All that a new engine process needs to take up a run: the notes, the input and, after a crash, the story so far. */
export function briefing(history: RunHistory, memory: string, lostConversation: readonly RunSummary[]): string {
  const [{ input, source, t }] = history;
  const waitedMs = Date.now() - Date.parse(t);
  return paragraphs(
    memory &&
      `Your notes from earlier runs. They are hints, not orders: they may be wrong or out of date, and your instructions come first.\n${quote('notes', memory)}`,
    lostConversation.length > 0 &&
      `This run continues a conversation. Its latest exchanges:\n${quote('conversation', lostConversation.map(retellRun).join('\n\n'))}`,
    input.trim()
      ? `The input, from ${source} at ${t}:\n${quote('input', input)}`
      : `This run was started by ${source} at ${t}, with no input: do your job as the goal describes it.`,
    waitedMs > NOTABLE_WAIT_MS &&
      `That was ${prettyMs(waitedMs, { unitCount: 2, verbose: true })} ago: this run has had to wait, so mind what may have changed since.`,
    storySoFar(history),
  );
}

/** The engine's own transcript can lag a crash by a few messages, so the run's log is the authority. */
function storySoFar(events: readonly RunEvent[]): string | undefined {
  const replies = eventsOf(events, 'plan', 'act', 'check').map(
    ({ type, text }) => `Your ${type} step: ${clip(text, RETOLD_REPLY)}`,
  );
  const calls = ledgerOf(events).map(retellCall);
  const cards = cardsOf(events);
  const answered = cards.filter(({ told }) => told);
  const raised = cards
    .filter(({ told }) => !told)
    .map(({ card }) => `You raised the card ${card.id}: ${card.title} ${clip(card.description, RETOLD_CALL)}`);
  const story = [...replies, ...calls, ...raised, ...(answered.length > 0 ? [answers(answered)] : [])];
  if (story.length === 0 || events.every((event) => event.type !== 'session')) return undefined;
  return `This run was interrupted. Go on from where it stopped: the calls listed here were made, so do not make them again.\n${quote('so-far', story.join('\n\n'))}`;
}

function retellCall({ tool, input, result }: LedgerEntry): string {
  const outcome = result ? `${result.ok ? 'worked' : 'failed'}: ${clip(result.output, RETOLD_CALL)}` : 'was cut off';
  return `Your call ${tool} ${clip(JSON.stringify(input), RETOLD_CALL)} ${outcome}`;
}

function retellRun({ input, result }: RunSummary): string {
  return `They said: ${clip(input, RETOLD_REPLY)}\nYou replied: ${clip(result ?? '', RETOLD_REPLY)}`;
}
