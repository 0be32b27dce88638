import { randomBytes } from 'node:crypto';
import { copyFileSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod';
import { attempt } from '../../activities/builder/inspect.ts';
import { reachOf } from '../../activities/builder/reach.ts';
import { markSeen } from '../../activities/builder/review.ts';
import { knownAgents } from '../../client/agent/known.ts';
import { type Agent, loadAgent } from '../../client/agent/load.ts';
import { attachmentsFolder, builderFolder, builtFolder, recordFolder } from '../../client/builder/places.ts';
import { readRecord, updateRecord } from '../../client/builder/record.ts';
import { makePrivateFolder } from '../../client/home.ts';
import { waitForLock } from '../../client/os/lock.ts';
import { Runs } from '../../client/runs/runs.ts';
import { RunStore } from '../../client/runs/store.ts';
import type { Temporal } from '../../client/temporal/connect.ts';
import { blankable } from '../../domain/agent/fields.ts';
import { engine as engineName } from '../../domain/agent/spec.ts';
import { BUILDER_SOURCE, TASK_MESSAGE } from '../../domain/builder/messages.ts';
import { nameFromTask } from '../../domain/builder/name-from-task.ts';
import { checkBuildName, numbered, sessionName } from '../../domain/builder/names.ts';
import { hasCode, UserError } from '../../domain/errors.ts';
import type { RunRequest } from '../../domain/run/events.ts';
import { claimName } from '../claim.ts';
import { prepareSession } from './session.ts';
import { MOST_UPLOAD_BYTES, TOO_LARGE } from './uploads.ts';

export const messageText = z
  .string('give it as text')
  .trim()
  .max(100_000, 'keep it under 100,000 characters, and attach the rest as a file');

const modelName = z.string().regex(/^[\w.:/@[\]-]{1,200}$/, "write a model's name, such as sonnet");

export const buildRequest = z.object({
  task: messageText.min(1, 'say what the agent should do'),
  engine: blankable(engineName.default('claude')),
  name: blankable(z.string().trim().optional()),
  model: blankable(modelName.optional()),
  attachments: z.array(z.string()).max(20, 'attach up to 20 files').default([]),
});
export type BuildRequest = z.output<typeof buildRequest>;

/** Makes the agent's folder and its session, and gives the name. Attachments are paths that the caller has a right to. */
export async function createBuild(request: BuildRequest, temporal: Temporal): Promise<string> {
  const { task, engine, model, attachments } = request;
  const wanted = checkBuildName(request.name ?? nameFromTask(task));
  const files = attachments.map(checkAttachment);
  if (new Set(files).size < files.length) throw new UserError('Two attachments have the same name. Rename one.');

  const name = claimFolder(wanted);
  updateRecord(name, { task, engine, model, createdAt: new Date().toISOString() });
  await openSession(name, temporal, attachments);
  return name;
}

export function messageOfOwner(input: string): RunRequest {
  return { input, source: BUILDER_SOURCE, conversation: BUILDER_SOURCE, attended: true };
}

export async function tell(session: Agent, message: RunRequest, { client }: Temporal, key?: string): Promise<void> {
  await new Runs(() => session, new RunStore(session.stateFolder), client).start(message, { key });
}

/** The agent's session. If it has none, one is begun and given the task. */
export async function openSession(name: string, temporal: Temporal, attachments: string[] = []): Promise<Agent> {
  // Two callers at once would each begin one.
  const turn = readRecord(name).session ? undefined : await waitForLock(join(builderFolder(), 'sessions.lock'));
  return findOrBeginSession(name, temporal, attachments).finally(turn?.release);
}

async function findOrBeginSession(name: string, temporal: Temporal, attachments: string[]): Promise<Agent> {
  const known = readRecord(name);
  if (known.session) return prepareSession(name, known.session, known);

  const id = sessionName(name, randomBytes(2).toString('hex'));
  const folder = builtFolder(name);
  const found = attempt(folder, () => loadAgent(folder)).value;
  const engine = known.engine ?? found?.spec.engine;
  // What is there already is not this session's work.
  if (found) markSeen(name, reachOf(found, { ...known, engine }));
  for (const path of attachments) {
    mkdirSync(attachmentsFolder(id), { recursive: true, mode: 0o700 });
    copyFileSync(path, join(attachmentsFolder(id), basename(path)));
  }
  const session = prepareSession(name, id, { ...known, engine });
  // From here on the pages can show its runs.
  (await claimName(session, temporal)).release();
  // Before the record names the session, so that no kill leaves one that never got its task.
  if (known.task) await tell(session, taskMessage(known.task, attachments), temporal);
  updateRecord(name, { engine, session: id });
  return session;
}

function taskMessage(task: string, attachments: string[]): RunRequest {
  const files = attachments.map((path) => basename(path)).join(', ');
  return { ...messageOfOwner(files ? `${task}\n\nAttached: ${files}` : task), messageId: TASK_MESSAGE };
}

function checkAttachment(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new UserError(`There is no file at ${path} to attach.`);
  if (stats.size > MOST_UPLOAD_BYTES) throw new UserError(TOO_LARGE);
  return basename(path);
}

function claimFolder(wanted: string): string {
  makePrivateFolder();
  mkdirSync(builtFolder(), { recursive: true, mode: 0o700 });
  const inUse = new Set(knownAgents().map(({ name }) => name));
  for (let count = 1; ; count++) {
    const name = numbered(wanted, count);
    if (inUse.has(name) || readRecord(name).deleting) continue;
    try {
      mkdirSync(builtFolder(name));
    } catch (error) {
      if (hasCode(error, 'EEXIST')) continue;
      throw error;
    }
    // Left by a folder that was removed by hand.
    rmSync(recordFolder(name), { recursive: true, force: true });
    return name;
  }
}
