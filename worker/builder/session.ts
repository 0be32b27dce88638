import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { stringify } from 'yaml';
import { engineNamed } from '../../activities/engines/index.ts';
import { holdOn } from '../../client/agent/holds.ts';
import { type Agent, loadAgent } from '../../client/agent/load.ts';
import { stateFolderOf } from '../../client/agent/state-folder.ts';
import { attachmentsFolder, builtFolder, sessionFolder } from '../../client/builder/places.ts';
import type { BuildRecord } from '../../client/builder/record.ts';
import { distFile } from '../../client/dist-file.ts';
import { pathsIn } from '../../client/os/folders.ts';
import { RunStore } from '../../client/runs/store.ts';
import type { SessionView } from '../../domain/builder/view.ts';
import { escapePath } from '../../domain/policy/path-scope.ts';
import { isWaiting } from '../../domain/run/cards.ts';
import { instructionsFor } from './instructions.ts';

/** Writes the agent that builds `name`. It is written afresh before each use, so it follows this release. */
export function prepareSession(name: string, session: string, { engine = 'claude', model }: BuildRecord): Agent {
  const folder = sessionFolder(session);
  const docs = distFile('../docs');
  const attached = attachmentsFolder(session);
  const attachments = pathsIn(attached);
  // An engine that acts with its own tools could not be kept in the folder.
  const own = engineNamed(engine).ownTools === 'unchecked' ? 'claude' : engine;
  const spec = {
    name: session,
    title: `Builder of ${name}`,
    role: 'Builder',
    goal: `The working folder holds the agent "${name}", which loads and does what its owner has asked for.`,
    instructions: 'instructions.md',
    engine: own,
    model,
    workdir: builtFolder(name),
    allow: ['Read', 'Grep', 'Glob', 'Edit', ...[docs, attached].map((path) => `Read(${escapePath(path)}/**)`)],
    approve: engineNamed(own).ownTools === 'judged' ? ['WebFetch', 'WebSearch'] : [],
    approveTimeout: '30d',
    loop: { plan: false, maxSteps: 5 },
    memory: false,
    interfaces: { http: false, acp: false, mcp: false },
  };
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(join(folder, spec.instructions), instructionsFor({ name, engine, docs, attachments }));
  writeFileAtomic.sync(join(folder, 'agent.yaml'), stringify(spec));
  return loadAgent(folder);
}

export function sessionStore(session: string): RunStore {
  return new RunStore(stateFolderOf(sessionFolder(session)));
}

export function sessionView(session: string): SessionView {
  const open = [...sessionStore(session).openRuns()];
  const attention = open.some(([, history]) => isWaiting(history));
  const running = open.length > 0;
  const busy = running && !attention;
  return {
    id: session,
    name: session,
    status: attention ? 'waiting' : busy ? 'working' : 'idle',
    running,
    busy,
    attention,
    obstacle: busy ? holdOn(loadAgent(sessionFolder(session)))?.message : undefined,
  };
}
