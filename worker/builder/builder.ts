import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { insist, loadBuilt } from '../../activities/builder/inspect.ts';
import { definitionOf, isScript } from '../../activities/builder/reach.ts';
import { markSeen, refuseUnseen, reviewOf } from '../../activities/builder/review.ts';
import { type Agent, requireVariables } from '../../client/agent/load.ts';
import { builtFolder, namesIn } from '../../client/builder/places.ts';
import { type BuildRecord, type Job, readRecord, updateRecord } from '../../client/builder/record.ts';
import type { Temporal } from '../../client/temporal/connect.ts';
import { checkBuildName } from '../../domain/builder/names.ts';
import type { BuildView } from '../../domain/builder/view.ts';
import { ConflictError, NotFoundError, UserError } from '../../domain/errors.ts';
import { readPlan } from '../suite/plan.ts';
import { type BuildRequest, createBuild, messageOfOwner, openSession, tell } from './create.ts';
import { type Edits, saveEdits } from './edit.ts';
import { describeJob, livePresence, viewOf } from './view.ts';

const PATIENCE_MS = 60_000;

/** Takes the owner's wishes about built agents, and writes them down. The manager's supervisor carries them out. */
export class Builder extends EventEmitter<{ wish: [] }> {
  private readonly temporal: Temporal;

  constructor(temporal: Temporal) {
    super();
    this.temporal = temporal;
  }

  list(): BuildView[] {
    const names = namesIn(builtFolder()).filter((name) => !readRecord(name).deleting);
    return names.map(viewOf).sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
  }

  async create(request: BuildRequest): Promise<string> {
    const name = await createBuild(request, this.temporal);
    this.emit('wish');
    return name;
  }

  /** With blank text it only opens a session. */
  async change(name: string, text: string, key?: string): Promise<void> {
    if (!text && readRecord(name).session) throw new UserError('text: say what should change');
    const session = await openSession(name, this.temporal);
    if (text) await tell(session, messageOfOwner(text), this.temporal, key);
    this.wish(name, {});
  }

  edit(name: string, edits: Edits): void {
    saveEdits(name, edits);
    for (const { file } of Object.values(readRecord(name).executables ?? {})) rmSync(file, { force: true });
    this.wish(name, { executables: undefined, ...(readRecord(name).startError && freshStart(name)) });
  }

  test(name: string): void {
    if (readRecord(name).job?.kind === 'test') return;
    loadAccepted(name);
    insist(builtFolder(name), () => readPlan(builtFolder(name)));
    this.begin(name, { kind: 'test', id: newId() });
  }

  package(name: string, platform: string): void {
    loadAccepted(name);
    this.begin(name, { kind: 'package', platform, id: newId() });
  }

  start(name: string): void {
    if (readRecord(name).started) return;
    const agent = loadAccepted(name);
    requireVariables(agent);
    markSeen(name, definitionOf(agent));
    this.wish(name, { started: true, startError: undefined, lastStartedAt: new Date().toISOString() });
  }

  async stop(name: string): Promise<void> {
    refuseIfRunElsewhere(name);
    if (!readRecord(name).started) return;
    this.wish(name, { started: false, startError: undefined, lastStoppedAt: new Date().toISOString() });
    await waitFor(() => !readRecord(name).hosted || readRecord(name).started === true, `${name} is still running.`);
  }

  async delete(name: string): Promise<void> {
    refuseIfRunElsewhere(name);
    this.wish(name, { deleting: true });
    await waitFor(() => !readRecord(name).deleting, `${name} is deleted as soon as no other process works for it.`);
  }

  private begin(name: string, job: Job): void {
    const busy = readRecord(name).job;
    if (busy) throw new ConflictError(`${name} is busy ${describeJob(busy)}. Try again when that is done.`);
    this.wish(name, job.kind === 'package' ? { job, packageError: undefined } : { job });
  }

  private wish(name: string, change: BuildRecord): void {
    updateRecord(name, change);
    this.emit('wish');
  }
}

export function checkBuilt(name: string): string {
  if (namesIn(builtFolder()).includes(checkBuildName(name)) && !readRecord(name).deleting) return name;
  throw new NotFoundError(`There is no built agent named "${name}". The Built tab lists them.`);
}

/** `digest` names what the owner was shown. */
export function acceptReview(name: string, digest: string): void {
  const review = reviewOf(load(name));
  if (!review) return;
  if (review.digest !== digest) throw new ConflictError('The agent has changed since you looked. Review it again.');
  markSeen(name, review.items);
  // A tool server that is running still has its old script.
  if (review.items.some(isScript) || readRecord(name).startError) updateRecord(name, freshStart(name));
}

export function loadAccepted(name: string): Agent {
  const agent = load(name);
  refuseUnseen(agent);
  return agent;
}

function freshStart(name: string): BuildRecord {
  return { generation: (readRecord(name).generation ?? 0) + 1, startError: undefined };
}

function load(name: string): Agent {
  return insist(builtFolder(name), () => loadBuilt(builtFolder(name)));
}

function refuseIfRunElsewhere(name: string): void {
  const { started, hosted } = readRecord(name);
  if (!started && !hosted && livePresence(name))
    throw new ConflictError(`${name} was started outside the Built tab. Stop it where it was started.`);
}

async function waitFor(isDone: () => boolean, otherwise: string): Promise<void> {
  for (const deadline = Date.now() + PATIENCE_MS; !isDone(); await sleep(50))
    if (Date.now() > deadline) throw new ConflictError(otherwise);
}

function newId(): string {
  return randomBytes(8).toString('hex');
}
