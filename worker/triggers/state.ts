import { existsSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { z } from 'zod';
import type { Agent } from '../../client/agent/load.ts';
import { digest } from '../../client/digest.ts';
import { pathsIn } from '../../client/os/folders.ts';
import { writeJson } from '../../client/os/json-file.ts';
import { UserError } from '../../domain/errors.ts';

const VERSION = 1;

/** What one trigger remembers between starts. */
export class StateFile {
  readonly path: string;

  constructor(agent: Agent, identity: string) {
    this.path = join(folderOf(agent), `${identity.split(' ')[0]}-${digest(identity).slice(0, 16)}.json`);
  }

  /** Undefined before the trigger's first start. */
  read<State>(schema: z.ZodType<State>): State | undefined {
    if (!existsSync(this.path)) return undefined;
    const text = readFileSync(this.path, 'utf8');
    try {
      const saved = JSON.parse(text);
      if (saved.version === VERSION) return schema.parse(saved);
    } catch {}
    throw new UserError(`${this.path} is damaged or from a newer agentkit. Delete it to start this trigger afresh.`);
  }

  write(state: object): void {
    writeJson(this.path, { version: VERSION, ...state });
  }
}

/** A schedule that is taken out and put back has missed nothing. A watch keeps its state, so that no file is lost. */
export function forgetOtherSchedules(agent: Agent, kept: readonly StateFile[]): void {
  for (const path of pathsIn(folderOf(agent))) {
    if (/^(every|cron)-/.test(basename(path)) && !kept.some((file) => file.path === path)) rmSync(path);
  }
}

function folderOf(agent: Agent): string {
  return join(agent.stateFolder, 'triggers');
}
