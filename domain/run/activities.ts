import type { Settlement } from '../cards/card.ts';
import type { Outcome } from './events.ts';
import type { CheckVerdict } from './verdict.ts';

export const RUN_WORKFLOW = 'runAgent';
/** Tells a run to ask for its slot again. It carries nothing, so a forged one changes nothing. */
export const GO_SIGNAL = 'go';
/** Hands a run one of its own cards, to start as a child. */
export const RAISE_SIGNAL = 'raise';

export function agentQueue(name: string): string {
  return `agent/${name}`;
}

/** The whole input lies in the run's log. `source` and `input` are here, shortened, for people who read Temporal. */
export interface RunInput {
  id: string;
  source: string;
  input: string;
  /** The expired approval that this run asks again. Such a run can be started from any host, so it has no log yet. */
  askAgain?: string;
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
  /** The task of the next turn if this one goes well, which may then be begun before the workflow asks for it. */
  next?: Task;
}

/** Nothing stands between this step and the one that was expected to follow it. */
export function wentWell({ step }: Task, { waiting, unanswered, verdict }: StepResult): boolean {
  return !waiting && !unanswered && (step !== 'check' || verdict?.done === true);
}

export interface StepResult {
  /** Shortened; the whole reply lies in the run's log. */
  reply: string;
  /** Absent when a check's reply could not be read. */
  verdict?: CheckVerdict;
  /** The run's cost so far. */
  costUsd: number | null;
  /** The step is not over: wait for its blocking cards, and take it up again. */
  waiting: boolean;
  /** Set if the run needed an answer from the owner and got none. */
  unanswered?: string;
}

export interface SettleRequest {
  run: string;
  settlement: Settlement;
}

/** The answer of an activity whose run holds no slot: wait for `go`, then ask again. */
export const QUEUED = 'queued';
export type Queued = typeof QUEUED;

/** The type of the failure with which an activity reports a cancellation that it found in the run's log. */
export const CANCELLED = 'cancelled';

export type StepActivity = (request: StepRequest) => Promise<StepResult | Queued>;

/** Every activity may be called again with the same arguments, and then repeats none of its effects. */
export interface RunActivities {
  begin(input: RunInput): Promise<LoopSettings | Queued>;
  plan: StepActivity;
  act: StepActivity;
  check: StepActivity;
  reflect: StepActivity;
  /** Records how a card was settled, and makes the call that it permits. It needs no slot. */
  settle(request: SettleRequest): Promise<void>;
  finish(run: string, ending: Ending): Promise<Ending | Queued>;
}
