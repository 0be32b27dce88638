import { refuseIfHeld } from '../../client/agent/holds.ts';
import { type Agent, loadAgent } from '../../client/agent/load.ts';
import type { Accepted, Runs } from '../../client/runs/runs.ts';
import { describeEnd, describeEvent } from '../../domain/run/describe.ts';
import type { Outcome, RunEvent } from '../../domain/run/events.ts';
import { withCleanUp } from '../../worker/clean-up.ts';
import { loadRunnable } from '../../worker/live-agent.ts';
import { connectToRuns } from '../connect-to-runs.ts';
import { printable, printJson, stderrLog } from '../output.ts';
import { userName } from '../owner.ts';
import { readInput } from '../read-input.ts';
import { stopRequested } from '../stop-signal.ts';
import { TerminalAsker } from '../terminal-asker.ts';

export const EXIT_CODES: Record<Outcome, number> = { done: 0, partial: 2, failed: 1, cancelled: 1 };
const log = stderrLog();

interface Options {
  json?: boolean;
  wait?: boolean;
}

export async function once(reference: string, options: Options & { once: string }): Promise<void> {
  const agent = loadRunnable(reference);
  const input = options.once === '-' ? await readInput() : options.once;
  await runAndPrint(agent, options, (runs, attended) =>
    runs.start({ input, source: 'cli', conversation: null, attended }),
  );
}

export async function retry(id: string, reference: string, options: Options): Promise<void> {
  await runAndPrint(loadRunnable(reference), options, (runs, attended) => runs.retry(id, attended));
}

export async function cancel(id: string, reference: string): Promise<void> {
  const agent = loadAgent(reference);
  await withCleanUp(async (defer) => {
    const { runs, attendant } = await connectToRuns(() => agent, log, defer);
    const pick = (): Promise<string> => runs.cancel(id, userName()).then(() => id);
    log.info(describeEnd(await attendant.attend({ pick })));
  });
}

function runAndPrint(
  agent: Agent,
  { json, wait }: Options,
  start: (runs: Runs, attended: boolean) => Promise<Accepted>,
): Promise<void> {
  refuseIfHeld(agent, log.warn);
  return withCleanUp(async (defer) => {
    const { runs, cards, attendant } = await connectToRuns(() => agent, log, defer);
    const onTerminal = process.stdin.isTTY && process.stderr.isTTY && !process.stdin.readableEnded;
    const asker = onTerminal ? new TerminalAsker(cards) : undefined;

    const pick = async (): Promise<string> => {
      const { id } = await start(runs, Boolean(onTerminal || wait));
      stopRequested()
        .then(() => runs.cancel(id, userName()))
        .catch((error: Error) => log.warn(error.message));
      return id;
    };
    const onEvent = (event: RunEvent): void => {
      asker?.hear(event);
      if (json) printJson(event);
      else showProgress(event);
    };
    process.exitCode = EXIT_CODES[(await attendant.attend({ pick, onEvent })).status];
  });
}

export function showProgress(event: RunEvent): void {
  const line = describeEvent(event, 160);
  if (line) log.info(line);
  if (event.type !== 'end') return;
  const { stdout, stderr } = process;
  // A run that produced nothing has its reason for a result, and the line above has just shown that.
  if (event.result === event.reason && stdout.isTTY && stderr.isTTY) return;
  stdout.write(`${stdout.isTTY ? printable(event.result) : event.result}\n`);
}
