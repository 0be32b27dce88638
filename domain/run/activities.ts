import type { Outcome } from './events.ts';
import type { CheckVerdict } from './verdict.ts';

export const RUN_WORKFLOW = 'runAgent';
/** Tells a run to ask for its slot again. It carries nothing, so a forged one changes nothing. */
export const GO_SIGNAL = 'go';

export function agentQueue(name: string): string {
  return `agent/${name}`;
}

/** The whole input lies in the run's log. `source` and `input` are here, shortened, for people who read Temporal. */
export interface RunInput {
  id: string;
  source: string;
  input: string;
}

export interface LoopSettings {
  plan: boolean;
  check: boolean;
  reflect: boolean;
  maxSteps: number;
  budgetUsd?: number;
}

export interface Ending {
  status: Outcome;
  reason?: string;
}

/** What a step is for. The workflow decides this; the activity finds the words. */
export type Task =
  | { step: 'plan' }
  | { step: 'act'; remaining?: string }
  | { step: 'check'; again?: boolean }
  | { step: 'reflect'; ending: Ending };

export interface StepRequest {
  run: string;
  turn: number;
  task: Task;
}

export interface StepResult {
  /** Shortened; the whole reply lies in the run's log. */
  reply: string;
  /** Absent when a check's reply could not be read. */
  verdict?: CheckVerdict;
  /** The run's cost so far. */
  costUsd: number | null;
}

/** The answer of an activity whose run holds no slot: wait for `go`, then ask again. */
export const QUEUED = 'queued';
export type Queued = typeof QUEUED;

/** The type of the failure with which an activity reports a cancellation that it found in the run's log. */
export const CANCELLED = 'cancelled';

export type StepActivity = (request: StepRequest) => Promise<StepResult | Queued>;

/** Every activity may be called again with the same arguments, and then repeats none of its effects. */
export interface RunActivities {
  begin(run: string): Promise<LoopSettings | Queued>;
  plan: StepActivity;
  act: StepActivity;
  check: StepActivity;
  reflect: StepActivity;
  finish(run: string, ending: Ending): Promise<Ending | Queued>;
}
