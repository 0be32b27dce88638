import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { z } from 'zod';
import type { Agent } from '../../client/agent/load.ts';
import { digest } from '../../client/digest.ts';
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
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(this.path, JSON.stringify({ version: VERSION, ...state }), { mode: 0o600 });
  }
}

/** A schedule that is taken out and put back has missed nothing. A watch keeps its state, so that no file is lost. */
export function forgetOtherSchedules(agent: Agent, kept: readonly StateFile[]): void {
  const folder = folderOf(agent);
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const path = join(folder, name);
    if (/^(every|cron)-/.test(name) && !kept.some((file) => file.path === path)) rmSync(path);
  }
}

function folderOf(agent: Agent): string {
  return join(agent.stateFolder, 'triggers');
}
