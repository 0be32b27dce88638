import type { RunStatus, RunSummary } from './summary.ts';

export const RUN_STATUSES = [
  'queued',
  'running',
  'waiting',
  'done',
  'partial',
  'failed',
  'cancelled',
] as const satisfies RunStatus[];

/** A run as a list shows it: its input and result are cut to one line. */
export interface RunRow extends RunSummary {
  agent: string;
  ms?: number;
}

export interface RunRows {
  /** Newest first. */
  runs: RunRow[];
  /** The cursor of the next page, if there is one. */
  next?: string;
}

export interface ChatRow {
  id: string;
  agent: string;
  /** The start of its first message. */
  title: string;
  lastAt: string;
  /** Of the run that it is at: the oldest that is open, or else the last. */
  status: RunStatus;
}

export function isOpen({ status }: { status: RunStatus }): boolean {
  return status === 'queued' || status === 'running' || status === 'waiting';
}
