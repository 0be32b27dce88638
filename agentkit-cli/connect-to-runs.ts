import type { Agent } from '../client/agent/load.ts';
import { Cards } from '../client/cards/cards.ts';
import { Runs } from '../client/runs/runs.ts';
import { RunStore } from '../client/runs/store.ts';
import type { Temporal } from '../client/temporal/connect.ts';
import { Attendant, loadWorkerCode } from '../worker/attend.ts';
import type { Defer } from '../worker/clean-up.ts';
import type { Log } from '../worker/log.ts';
import { connectFor } from './start-up.ts';

export interface RunsConnection {
  runs: Runs;
  cards: Cards;
  attendant: Attendant;
}

/** What a command needs to see runs of its own through, whether or not the agent is running. */
export async function connectToRuns(
  agent: () => Agent,
  log: Log,
  defer: Defer,
  connected?: Temporal,
): Promise<RunsConnection> {
  const store = new RunStore(agent().stateFolder);
  // With no Temporal running, no agent is either, so the work will be ours.
  const temporal = connected ?? (await connectFor(log, defer, { whileStarting: loadWorkerCode }));
  const runs = new Runs(agent, store, temporal.client);
  const attendant = new Attendant({ agent, temporal, runs, log });
  defer(() => attendant.close());
  return { runs, cards: new Cards(temporal.client), attendant };
}
