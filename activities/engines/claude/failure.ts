import type { EngineFailure } from '../engine.ts';
import type { ResultMessage } from './messages.ts';

/** `apiError` is the `error` field of the turn's last assistant message. */
export function failureOf(result: ResultMessage, apiError: string | undefined): EngineFailure | undefined {
  if (!result.is_error && result.subtype === 'success') return undefined;
  const said = result.result || result.errors.join(' ') || result.subtype;
  const message = `Claude Code: ${said}`;
  if (result.subtype === 'error_max_budget_usd') return { kind: 'budget', message };
  if (said.includes('No conversation found')) return { kind: 'session-lost', message };
  return { kind: apiError ? 'refused' : 'crashed', message };
}
