import type { Outcome } from '../run/events.ts';

export interface SuiteResults {
  /** When the last case ended. */
  at: string;
  /** Of the definition as it was when the suite began. */
  digest: string;
  passed: number;
  total: number;
  /** Why the suite broke off. `list` then lacks the cases that had not ended. */
  error?: string;
  list: CaseResult[];
}

export interface CaseResult {
  /** The case's own, or the start of its input. */
  name: string;
  input: string;
  /** Empty if the case has none. */
  expect: string;
  /** The run's reply. */
  result: string;
  status: Outcome;
  /** Of the run and its judge. Null when the engine reported no cost. */
  costUsd: number | null;
  ms: number;
  pass: boolean;
  why: string;
  files: ChangedFile[];
  calls: CaseCall[];
}

export interface ChangedFile {
  /** From the workdir. */
  path: string;
  change: 'created' | 'changed' | 'deleted';
  /** The start of what it holds now. Absent if that is not text, or the run changed too much to keep. */
  text?: string;
}

export interface CaseCall {
  tool: string;
  input: unknown;
  /** `recorded` and `canned` calls were not run. An `unapproved` one asked for the owner's yes and did not get it. */
  outcome: 'ran' | 'canned' | 'recorded' | 'refused' | 'unapproved';
  /** The start of what the agent was told. */
  output: string;
}

export interface SuiteProgress {
  /** How many cases have their result. */
  finished: number;
  total: number;
  /** The case that has just begun or, with `result`, ended. Numbered from 0. */
  index: number;
  name: string;
  result?: CaseResult;
}

export function resultsOf(
  plan: { digest: string; cases: unknown[] },
  list: CaseResult[],
  error?: string,
): SuiteResults {
  const passed = list.filter(({ pass }) => pass).length;
  return { at: new Date().toISOString(), digest: plan.digest, passed, total: plan.cases.length, error, list };
}
