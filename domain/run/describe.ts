import prettyMs from 'pretty-ms';
import { describeSettlement } from '../cards/view.ts';
import { dollars, oneLine } from '../text.ts';
import type { Run, RunEvent } from './events.ts';

/** An event as one line for a person, or undefined if a person would not care. */
export function describeEvent(event: RunEvent, width: number): string | undefined {
  const brief = (value: unknown): string => oneLine(typeof value === 'string' ? value : JSON.stringify(value), width);
  switch (event.type) {
    case 'step_started':
      return `${event.step}…`;
    case 'plan':
    case 'act':
    case 'check':
    case 'reflect':
    case 'error':
      return `${event.type}: ${brief(event.text)}`;
    case 'call_started':
      return `  ${event.tool} ${brief(event.input)}`;
    case 'call_finished':
      return event.ok ? undefined : `  ${event.tool} failed: ${brief(event.output)}`;
    case 'call_replayed':
      return `  ${event.tool} was done before the interruption, and not sent again`;
    case 'call_refused':
      return `  ${event.tool} refused: ${event.reason}`;
    case 'card_opened':
      return `  card ${event.card.id} (${event.card.type}): ${brief(event.card.title)}`;
    case 'card_settled':
      return `  card ${event.card} ${describeSettlement(event)}${event.decision?.input ? `, edited to ${brief(event.decision.input)}` : ''}`;
    case 'waiting':
      return 'waiting for the owner; see "agentkit inbox"';
    case 'evaluated':
      return `  evaluator on ${brief(event.deliverableId)}: ${event.pass ? 'PASS' : 'FAIL'} ${brief(event.reasons)}`;
    case 'grant_made':
      return `  ${event.by} allowed ${event.tool} until ${event.until}`;
    case 'grant_revoked':
      return `  ${event.by} revoked the grant ${event.grant}`;
    case 'cancel_requested':
      return `cancelled by ${event.by}`;
    case 'end':
      return describeEnd(event);
    default:
      return undefined;
  }
}

/** A run's result for a reader who sees nothing else, and must not take a miss for a success. */
export function describeResult({ status, result, reason = '' }: Run): string {
  if (status === 'done') return result;
  return [`The run ended as ${status}. ${reason}`.trim(), result !== reason && result].filter(Boolean).join('\n\n');
}

export function describeEnd({ id, status, ms, costUsd, reason }: Run): string {
  const cost = costUsd === null ? 'cost unknown' : dollars(costUsd);
  return `run ${id} ${status} (${prettyMs(ms)}, ${cost})${reason ? `: ${reason}` : ''}`;
}
