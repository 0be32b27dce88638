import { join } from 'node:path';
import type { Executable } from '../../domain/builder/view.ts';
import type { SuiteResults } from '../../domain/suite/results.ts';
import { makePrivateFolder } from '../home.ts';
import { readJson, writeJson } from '../os/json-file.ts';
import { whileLocked } from '../os/lock.ts';
import { builderFolder, recordFolder } from './places.ts';

export type Job = { id: string } & ({ kind: 'test' } | { kind: 'package'; platform: string });

/** What the owner has asked for, and what came of it. The manager works from this, so a restart forgets nothing. */
export interface BuildRecord {
  task?: string;
  engine?: string;
  model?: string;
  session?: string;
  createdAt?: string;
  updatedAt?: string;

  started?: boolean;
  /** The manager has it running, or has not yet finished stopping it. */
  hosted?: boolean;
  /** Changes when a started agent must start afresh. */
  generation?: number;
  lastStartedAt?: string;
  lastStoppedAt?: string;
  startError?: string;
  /** Given to an agent that names no port of its own, and kept so that its address lasts. */
  port?: number;

  job?: Job;
  progress?: { finished: number; total: number };
  executables?: Record<string, Executable>;
  packageError?: string;
  deleting?: boolean;
}

/** Empty for a folder that someone put in `built/` by hand. */
export function readRecord(name: string): BuildRecord {
  return readJson<BuildRecord>(join(recordFolder(name), 'build.json')) ?? {};
}

export function updateRecord(name: string, change: BuildRecord): void {
  makePrivateFolder();
  // A terminal or a second manager may be changing another field.
  whileLocked(join(builderFolder(), 'records.lock'), () => {
    const record = { ...readRecord(name), ...change, updatedAt: new Date().toISOString() };
    writeJson(join(recordFolder(name), 'build.json'), record);
  });
}

// Apart from the record, which is small and read twice a second.
export function readResults(name: string): SuiteResults | undefined {
  return readJson<SuiteResults>(join(recordFolder(name), 'results.json'));
}

export function writeResults(name: string, results: SuiteResults): void {
  writeJson(join(recordFolder(name), 'results.json'), results);
}
