import type { Usage } from '../domain/run/events.ts';
import { readEvaluation } from '../domain/run/verdict.ts';
import type { EnginePool } from './engines/pool.ts';

export interface Opinion {
  /** Null if there is no verdict. `reasons` then says why. */
  pass: boolean | null;
  reasons: string;
  usage: Usage;
}

/**
 * Asks for a verdict in a session of its own, with no tools and none of the agent's reasoning to be swayed by.
 * A reply that cannot be read is followed by one more, to the message `again`.
 */
export async function* secondOpinion(
  engines: EnginePool,
  { system, message, again }: { system: string; message: string; again: string },
  signal: AbortSignal,
): AsyncGenerator<Opinion> {
  const session = engines.startWithoutTools(system);
  try {
    for (const asking of [message, again]) {
      const { text, usage, failure } = await session.ask(asking, signal);
      const verdict = failure ? undefined : readEvaluation(text, message);
      yield { ...(verdict ?? { pass: null, reasons: failure?.message ?? 'Its reply could not be read.' }), usage };
      if (verdict || failure) return;
    }
  } finally {
    await session.stop();
  }
}
