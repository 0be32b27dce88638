import { randomBytes } from 'node:crypto';
import { copyFileSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod';
import { attempt } from '../../activities/builder/inspect.ts';
import { reachOf } from '../../activities/builder/reach.ts';
import { markSeen } from '../../activities/builder/review.ts';
import { knownAgents } from '../../client/agent/known.ts';
import { type Agent, loadAgent } from '../../client/agent/load.ts';
import { attachmentsFolder, builtFolder, recordFolder } from '../../client/builder/places.ts';
import { readRecord, updateRecord } from '../../client/builder/record.ts';
import { makePrivateFolder } from '../../client/home.ts';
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

export interface NewBuild {
  name: string;
  session: Agent;
  /** For the caller to start. */
  firstMessage: RunRequest;
}

/** Makes the agent's folder and its session. Attachments are paths that the caller has a right to. */
export async function createBuild(request: BuildRequest, temporal: Temporal): Promise<NewBuild> {
  const { task, engine, model, attachments } = request;
  const wanted = checkBuildName(request.name ?? nameFromTask(task));
  const files = attachments.map(checkAttachment);
  if (new Set(files).size < files.length) throw new UserError('Two attachments have the same name. Rename one.');

  const name = claimFolder(wanted);
  updateRecord(name, { task, engine, model, createdAt: new Date().toISOString() });
  const session = await openSession(name, temporal, attachments);
  const input = files.length > 0 ? `${task}\n\nAttached: ${files.join(', ')}` : task;
  return { name, session, firstMessage: { ...messageOfOwner(input), messageId: TASK_MESSAGE } };
}

export function messageOfOwner(input: string): RunRequest {
  return { input, source: BUILDER_SOURCE, conversation: BUILDER_SOURCE, attended: true };
}

/** The agent's session, which is begun if it has none. */
export async function openSession(name: string, temporal: Temporal, attachments: string[] = []): Promise<Agent> {
  const known = readRecord(name);
  if (known.session) return prepareSession(name, known.session, known);

  const id = sessionName(name, randomBytes(2).toString('hex'));
  const folder = builtFolder(name);
  const found = attempt(folder, () => loadAgent(folder)).value;
  const record = { engine: found?.spec.engine, ...known, session: id };
  // What is there already is not this session's work.
  if (found) markSeen(name, reachOf(found, { engine: record.engine }));
  for (const path of attachments) {
    mkdirSync(attachmentsFolder(id), { recursive: true, mode: 0o700 });
    copyFileSync(path, join(attachmentsFolder(id), basename(path)));
  }
  const session = prepareSession(name, id, record);
  updateRecord(name, record);
  // From here on the pages can show its runs.
  (await claimName(session, temporal)).release();
  return session;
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
