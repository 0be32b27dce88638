import type { RunSummary } from '../run/summary.ts';
import type { TestCase } from '../suite/cases.ts';
import type { SuiteResults } from '../suite/results.ts';

export type BuildStatus = 'designing' | 'designed' | 'needs-fixing' | 'testing' | 'tested' | 'failing' | 'running';

/** A built agent, as `/api/builder` gives it. */
export interface BuildView {
  name: string;
  title: string;
  description: string;
  task: string;
  engine: string;
  status: BuildStatus;
  dir: string;
  yaml: string;
  instructionsText: string;
  /** Null when the instructions are not a file in the agent's folder. */
  instructionsFile: string | null;
  testsText: string;
  analysis: Record<string, unknown> | null;
  /** The ids of its MCP servers. */
  tools: string[];
  tests: TestCase[];
  specError: string | null;
  testsError: string | null;
  triggers: string[];
  missingEnv: string[];
  /** What the session wrote that the owner must accept before the agent is tested, started or packaged. */
  review: Review | null;
  pending: string | null;
  progress?: { finished: number; total: number };
  /** The owner wants it running, whether or not it is yet. */
  started: boolean;
  running: { pid: number | null; url: string | null; since: string | null } | null;
  startError?: string;
  session: SessionView | null;
  runs: RunSummary[];
  results: (SuiteResults & { outdated: boolean }) | null;
  platforms: readonly string[];
  host: string;
  executables: Record<string, Executable & { outdated: boolean }>;
  packageError?: string;
  createdAt: string;
  updatedAt: string;
  changedAt: string;
  lastStartedAt?: string;
  lastStoppedAt?: string;
}

export interface SessionView {
  /** The name of the agent that does the building, as cards and runs have it. */
  id: string;
  name: string;
  status: 'idle' | 'working' | 'waiting';
  /** It has a message that it has not finished with. */
  running: boolean;
  busy: boolean;
  /** It waits for the owner. */
  attention: boolean;
  /** Why it cannot go on. */
  obstacle?: string;
}

export interface Executable {
  file: string;
  size: number;
  at: string;
  digest: string;
}

export interface Review {
  /** Accepting names this, so that a yes never covers what was written after the owner looked. */
  digest: string;
  items: ReviewItem[];
}

export interface ReviewItem {
  /** Keys of the agent file, or a file's path. */
  key: string;
  /** Why it matters, in a few words. */
  about: string;
  text: string;
  /** What the owner accepted last, if anything. */
  before?: string;
}
