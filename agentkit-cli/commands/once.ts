import { userInfo } from 'node:os';
import { type Agent, loadAgent } from '../../client/agent/load.ts';
import { type Accepted, Runs } from '../../client/runs/runs.ts';
import { RunStore } from '../../client/runs/store.ts';
import { describeEnd, describeEvent } from '../../domain/run/describe.ts';
import type { Outcome, Run, RunEvent } from '../../domain/run/events.ts';
import { attendRun } from '../../worker/attend.ts';
import { withCleanUp } from '../../worker/clean-up.ts';
import { printable, printJson, stderrLog } from '../output.ts';
import { readInput } from '../read-input.ts';
import { connectFor, loadRunnable } from '../start-up.ts';
import { stopRequested } from '../stop-signal.ts';

const EXIT_CODES: Record<Outcome, number> = { done: 0, partial: 2, failed: 1, cancelled: 1 };
const log = stderrLog();

interface Options {
  json?: boolean;
}

export async function once(reference: string, options: Options & { once: string }): Promise<void> {
  const agent = loadRunnable(reference);
  const input = options.once === '-' ? await readInput() : options.once;
  await runAndPrint(agent, options, (runs) => runs.start({ input, source: 'cli', conversation: null }));
}

export async function retry(id: string, reference: string, options: Options): Promise<void> {
  await runAndPrint(loadRunnable(reference), options, (runs) => runs.retry(id));
}

export async function cancel(id: string, reference: string): Promise<void> {
  const run = await seeThrough(loadAgent(reference), async (runs) => {
    await runs.cancel(id, userInfo().username);
    return id;
  });
  log.info(describeEnd(run));
}

async function runAndPrint(agent: Agent, { json }: Options, start: (runs: Runs) => Promise<Accepted>): Promise<void> {
  const showProgress = (event: RunEvent): void => {
    const line = describeEvent(event, 160);
    if (line) log.info(line);
  };
  const run = await seeThrough(
    agent,
    async (runs) => {
      const { id } = await start(runs);
      stopRequested()
        .then(() => runs.cancel(id, userInfo().username))
        .catch((error: Error) => log.warn(error.message));
      return id;
    },
    (event) => {
      (json ? printJson : showProgress)(event);
      if (event.type === 'end' && !json)
        process.stdout.write(`${process.stdout.isTTY ? printable(event.result) : event.result}\n`);
    },
  );
  process.exitCode = EXIT_CODES[run.status];
}

function seeThrough(
  agent: Agent,
  pick: (runs: Runs) => Promise<string>,
  onEvent?: (event: RunEvent) => void,
): Promise<Run> {
  return withCleanUp(async (defer) => {
    const store = new RunStore(agent.stateFolder);
    const temporal = await connectFor(log, defer);
    const runs = new Runs(agent.spec.name, store, temporal.client);
    return attendRun({ agent, temporal, runs, log, onEvent, pick: () => pick(runs) }, defer);
  });
}
