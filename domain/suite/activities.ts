export const SUITE_WORKFLOW = 'testSuite';

/** The cases themselves lie in the suite's folder, since they hold rules. */
export interface SuiteInput {
  id: string;
  cases: number;
  /** How many run side by side. */
  jobs: number;
}

export interface CaseVerdict {
  pass: boolean;
  why: string;
}

/** Each takes a case's number, from 0. Called again, it repeats nothing that was finished. */
export interface SuiteActivities {
  /** Sees the case's run to its end. */
  play(index: number): Promise<void>;
  judge(index: number): Promise<CaseVerdict>;
}
