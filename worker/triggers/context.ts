import type { Agent } from '../../client/agent/load.ts';
import type { Runs } from '../../client/runs/runs.ts';
import type { Log } from '../log.ts';
import type { StateFile } from './state.ts';

/** What one schedule or watcher works with. */
export interface TriggerContext {
  agent: Agent;
  runs: Runs;
  log: Log;
  /** Comes first in the key of each of its runs. */
  identity: string;
  file: StateFile;
  signal: AbortSignal;
}
