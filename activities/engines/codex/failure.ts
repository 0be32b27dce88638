import type { EngineFailure } from '../engine.ts';
import { type EngineError, kindByWords, withAdvice } from '../failure.ts';
import { SIGN_IN } from './account.ts';
import type { TurnError } from './messages.ts';

const KINDS: Record<string, EngineFailure['kind']> = {
  contextWindowExceeded: 'session-lost',
  unauthorized: 'sign-in',
  apiKeySpendLimitExceeded: 'credit',
  projectSpendLimitExceeded: 'credit',
  organizationSpendLimitExceeded: 'credit',
  rateLimitExceeded: 'overloaded',
  serverOverloaded: 'overloaded',
  flexUnavailable: 'overloaded',
  internalServerError: 'overloaded',
  policyCapacityUnavailable: 'overloaded',
};

/** `resetsAt` is when the plan's used-up limits are lifted, in milliseconds since 1970. */
export function errorOf(error: TurnError, resetsAt: number | undefined): EngineError {
  const kind = kindOf(error);
  return withAdvice(kind, error.message, SIGN_IN, kind === 'usage-limit' ? resetsAt : undefined);
}

function kindOf({ message, codexErrorInfo: info }: TurnError): EngineFailure['kind'] {
  // Codex files an API key's empty balance under this too.
  if (info === 'usageLimitExceeded') return /quota/i.test(message) ? 'credit' : 'usage-limit';
  if (info === 'other' || !info) return kindByWords(message) ?? 'refused';
  if (typeof info === 'string') return KINDS[info] ?? 'refused';
  const status: number | undefined = Object.values(info)[0]?.httpStatusCode;
  if (status === 401) return 'sign-in';
  if (status === 402) return 'credit';
  return !status || status === 408 || status === 429 || status >= 500 ? 'overloaded' : 'refused';
}
