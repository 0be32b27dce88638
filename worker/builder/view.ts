import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, loadBuilt, readAnalysis, readCases } from '../../activities/builder/inspect.ts';
import { reviewOf } from '../../activities/builder/review.ts';
import type { Agent } from '../../client/agent/load.ts';
import { presenceFiles, profileOf } from '../../client/agent/presence.ts';
import { readText } from '../../client/agent/read-text.ts';
import { definitionDigest } from '../../client/agent/shipped-files.ts';
import { stateFolderOf } from '../../client/agent/state-folder.ts';
import { builtFolder } from '../../client/builder/places.ts';
import { type BuildRecord, type Job, readRecord, readResults } from '../../client/builder/record.ts';
import { HOST_PLATFORM } from '../../client/os/host-platform.ts';
import { readJson } from '../../client/os/json-file.ts';
import { isLocked } from '../../client/os/lock.ts';
import { RunStore } from '../../client/runs/store.ts';
import type { Presence } from '../../domain/agent/presence.ts';
import type { BuildStatus, BuildView } from '../../domain/builder/view.ts';
import { PLATFORMS } from '../../domain/platforms.ts';
import { TESTS_FILE } from '../../domain/suite/cases.ts';
import { editableFiles } from './edit.ts';
import { sessionView } from './session.ts';

/** Answers for any folder, however broken. */
export function viewOf(name: string): BuildView {
  const dir = builtFolder(name);
  const record = readRecord(name);
  const { value: agent, problem: specError = null } = attempt(dir, () => loadBuilt(dir));
  const profile = agent && profileOf(agent);
  const files = editableFiles(dir);
  const cases = existsSync(join(dir, TESTS_FILE)) ? attempt(dir, () => readCases(dir)) : {};
  const stateFolder = stateFolderOf(dir);
  const createdAt = record.createdAt ?? statSync(dir).birthtime.toISOString();
  const changedAt = lastChange(dir, agent) ?? createdAt;

  const view: Omit<BuildView, 'status'> = {
    name,
    title: profile?.title ?? name,
    description: profile?.description ?? '',
    task: record.task ?? '',
    engine: profile?.engine ?? record.engine ?? 'claude',
    dir,
    yaml: textOf(dir, files.yaml),
    instructionsText: textOf(dir, files.instructions),
    instructionsFile: files.instructions ?? null,
    testsText: textOf(dir, TESTS_FILE),
    analysis: attempt(dir, () => readAnalysis(dir)).value ?? null,
    tools: Object.keys(agent?.spec.tools ?? {}),
    tests: cases.value ?? [],
    specError,
    testsError: cases.problem ?? null,
    triggers: profile?.triggers.map(({ label }) => label) ?? [],
    missingEnv: [...new Set(agent?.unset.map((variable) => variable.name))],
    review: attempt(dir, () => agent && reviewOf(agent)).value ?? null,
    pending: record.job ? describeJob(record.job) : null,
    progress: record.progress,
    started: record.started ?? false,
    ...runningOf(name, record),
    session: record.session ? sessionView(record.session) : null,
    runs: existsSync(stateFolder) ? new RunStore(stateFolder).list({ limit: 20 }).runs : [],
    ...productsOf(name, record),
    platforms: PLATFORMS,
    host: HOST_PLATFORM,
    packageError: record.packageError,
    createdAt,
    updatedAt: record.updatedAt && record.updatedAt > changedAt ? record.updatedAt : changedAt,
    changedAt,
    lastStartedAt: record.lastStartedAt,
    lastStoppedAt: record.lastStoppedAt,
  };
  return { ...view, status: record.job?.kind === 'test' ? 'testing' : statusOf(view) };
}

export function describeJob(job: Job): string {
  return job.kind === 'test' ? 'testing' : `packaging for ${job.platform}`;
}

/** What the agent says of itself, if any process runs it. */
export function livePresence(name: string): Presence | undefined {
  const { record, lock } = presenceFiles(stateFolderOf(builtFolder(name)));
  return existsSync(lock) && isLocked(lock, { shared: true }) ? readJson<Presence>(record) : undefined;
}

function runningOf(name: string, record: BuildRecord): Pick<BuildView, 'running' | 'startError'> {
  const { started, startError, lastStartedAt } = record;
  const presence = livePresence(name);
  if (!presence && (!started || startError)) return { running: null, startError };
  const since = (started && lastStartedAt) || null;
  return { running: { pid: started ? process.pid : null, url: presence?.url ?? null, since } };
}

function productsOf(name: string, { executables = {} }: BuildRecord): Pick<BuildView, 'results' | 'executables'> {
  const dir = builtFolder(name);
  const results = readResults(name);
  const made = Object.entries(executables);
  const current = (results || made.length > 0) && attempt(dir, () => definitionDigest(dir)).value;
  const dated = <Product extends { digest: string }>(product: Product): Product & { outdated: boolean } => ({
    ...product,
    outdated: product.digest !== current,
  });
  return {
    results: results ? dated(results) : null,
    executables: Object.fromEntries(made.map(([platform, executable]) => [platform, dated(executable)])),
  };
}

function statusOf({ running, session, specError, testsError, results }: Omit<BuildView, 'status'>): BuildStatus {
  if (running) return 'running';
  if (session?.running) return 'designing';
  if (specError || testsError) return 'needs-fixing';
  if (!results || results.outdated) return 'designed';
  return results.passed === results.total && !results.error ? 'tested' : 'failing';
}

function lastChange(dir: string, agent: Agent | undefined): string | undefined {
  const paths = agent?.definitionFiles ?? ['agent.yaml', 'instructions.md', TESTS_FILE].map((file) => join(dir, file));
  return paths
    .flatMap((path) => statSync(path, { throwIfNoEntry: false })?.mtime.toISOString() ?? [])
    .sort()
    .at(-1);
}

function textOf(dir: string, file: string | undefined): string {
  const source = file === undefined ? undefined : readText(join(dir, file));
  return source && 'text' in source ? source.text : '';
}
