import { join, resolve } from 'node:path';
import { realPath } from '../../client/agent/real-path.ts';
import { digest } from '../../client/digest.ts';
import { homeFolder } from '../../client/home.ts';
import { readJson, writeJson } from '../../client/os/json-file.ts';
import type { TestCase } from '../../domain/suite/cases.ts';
import type { CaseResult, SuiteResults } from '../../domain/suite/results.ts';

/** What is fixed when a suite begins. */
export interface SuitePlan {
  /** The agent's name and a random part, so that no run's id or queue is that of an earlier suite. */
  name: string;
  digest: string;
  specFile: string;
  /** The spec and the instructions by path, with their variables unexpanded. */
  texts: Record<string, string>;
  cases: TestCase[];
}

export function suitesFolder(): string {
  return join(realPath(homeFolder()), 'suites');
}

/** A suite on disk: its plan and results in `records/`, and the copies of the agent in `copies/`. */
export class SuiteStore {
  readonly root: string;
  readonly records: string;
  readonly copies: string;
  readonly lockPath: string;
  /** The agent's folder as it was when the suite began. Each case's copy is made from it. */
  readonly snapshot: string;
  readonly id: string;

  /** `id` is also that of the suite's workflow. */
  constructor(id: string) {
    this.id = id;
    this.root = join(suitesFolder(), id);
    this.records = join(this.root, 'records');
    this.copies = join(this.root, 'copies');
    this.lockPath = join(this.root, 'lock');
    this.snapshot = join(this.copies, 'snapshot');
  }

  static of(folder: string, id: string): SuiteStore {
    return new SuiteStore(`suite-${digest(homeFolder(), realPath(resolve(folder)), id).slice(0, 16)}`);
  }

  copyFor(index: number): string {
    return join(this.copies, String(index + 1));
  }

  read<Name extends keyof Records>(name: Name): Records[Name] | undefined {
    return readJson(join(this.records, `${name}.json`));
  }

  write<Name extends keyof Records>(name: Name, value: Records[Name]): void {
    writeJson(join(this.records, `${name}.json`), value);
  }
}

interface Records {
  plan: SuitePlan;
  /** The stamps of a copy's files before its run. Written once the copy is whole. */
  [before: `before-${number}`]: Record<string, string>;
  [result: `result-${number}`]: CaseResult;
  results: SuiteResults;
}
