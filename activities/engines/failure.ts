import { hostname } from 'node:os';
import type { EngineFailure } from './engine.ts';

export const INTERRUPTED: EngineFailure = { kind: 'interrupted', message: 'The step was interrupted.' };

/** The session has outgrown the model, and the engine could not shorten it. A new one is told the story from the logs. */
export const OUTGROWN = /prompt is too long|context.?(length|window|overflow)/i;

export class EngineError extends Error {
  readonly kind: EngineFailure['kind'];
  readonly until: number | undefined;

  constructor(kind: EngineFailure['kind'], message: string, until?: number) {
    super(message);
    this.kind = kind;
    this.until = until;
  }
}

/** Adds what a person can do about it. `signIn` is such as `run "x login"`. */
export function withAdvice(kind: EngineFailure['kind'], said: string, signIn: string, until?: number): EngineError {
  if (kind === 'sign-in') return new EngineError(kind, `${said}\nOn ${hostname()}, as the agent's user, ${signIn}.`);
  if (kind === 'credit') return new EngineError(kind, `${said}\nAdd credit to the account that ${hostname()} uses.`);
  return new EngineError(kind, said, until);
}

/** For an engine that passes on only its provider's words. */
export function kindByWords(said: string): EngineFailure['kind'] | undefined {
  if (OUTGROWN.test(said)) return 'session-lost';
  if (/credit balance|insufficient.(quota|credit|balance|funds)|current quota|\b402\b/i.test(said)) return 'credit';
  if (/api.?key|unauthori[sz]ed|authenticat|(logged|signed) (in|out)|\b401\b/i.test(said)) return 'sign-in';
  if (/usage limit/i.test(said)) return 'usage-limit';
  const brief = /overloaded|rate.?limit|too many requests|unavailable|timed out|connect|\b(408|429|5\d\d)\b/i;
  return brief.test(said) ? 'overloaded' : undefined;
}
