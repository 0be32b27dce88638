import { hostname } from 'node:os';
import type { EngineFailure } from '../engine.ts';
import { OUTGROWN } from '../failure.ts';
import type { ResultMessage } from './messages.ts';

/** The second is what it says of another engine's session id. */
export const SESSION_LOST = /No conversation found|--resume requires a valid session/;

export interface Omens {
  /** The `error` field of the turn's last assistant message. */
  apiError?: string;
  /** When a usage limit that has been hit is lifted, in seconds since 1970. */
  resetsAt?: number;
}

export function failureOf(result: ResultMessage, { apiError, resetsAt }: Omens): EngineFailure | undefined {
  if (!result.is_error && result.subtype === 'success') return undefined;
  const said = result.result || result.errors.join(' ') || result.subtype;
  const message = `Claude Code: ${said}`;
  const status = result.api_error_status;
  if (result.subtype === 'error_max_budget_usd') return { kind: 'budget', message };
  if (SESSION_LOST.test(said) || OUTGROWN.test(said)) return { kind: 'session-lost', message };
  if (apiError === 'authentication_failed') {
    const advice = `On ${hostname()}, run "claude auth login" as the agent's user; or mend ANTHROPIC_API_KEY there and restart the agent.`;
    return { kind: 'sign-in', message: `${message}\n${advice}` };
  }
  if (apiError === 'billing_error')
    return { kind: 'credit', message: `${message}\nAdd credit to the account that ${hostname()} uses.` };
  if (apiError === 'rate_limit' && resetsAt) return { kind: 'usage-limit', message, until: resetsAt * 1000 };
  const unreachable = !status && /^API Error|timed out/i.test(said);
  if (
    apiError === 'rate_limit' ||
    apiError === 'server_error' ||
    status === 408 ||
    (status ?? 0) >= 500 ||
    unreachable
  ) {
    return { kind: 'overloaded', message };
  }
  return { kind: apiError ? 'refused' : 'crashed', message };
}
