import type { Admission } from '../engine.ts';
import { EngineError } from '../failure.ts';
import type { Progress } from '../progress.ts';

/**
 * What an agent does with tools of its own is in no ledger, so its whole act step is entered as one call. If that is
 * cut off, the owner is asked before it is made again.
 */
export async function asOneCall(
  engine: string,
  progress: Progress,
  act: () => Promise<void>,
  canGoOn: () => boolean,
): Promise<void> {
  const admit = (): Promise<Admission> =>
    progress.host.admit(
      { tool: engine, kind: 'mcp', readOnly: false },
      { step: 'act', afterTurn: progress.host.after },
    );
  let admission = await admit();
  // The ledger tells of a failed call once, and then lets it be tried again.
  if (!admission.run && !admission.result.ok) admission = await admit();
  if (!admission.run && !admission.result.ok) throw new EngineError('refused', admission.result.output);
  if (!admission.run) return progress.say(admission.result.output);
  try {
    await act();
  } catch (error) {
    // The agent has said itself that it failed. Unless another attempt could repeat its work, that is an outcome.
    if (error instanceof EngineError && (error.kind === 'refused' || canGoOn()))
      await admission.settle({ ok: false, output: error.message });
    throw error;
  }
  await admission.settle({ ok: true, output: progress.text });
}
