import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Job } from './plan.ts';

export const COUNTING_SERVER = join(import.meta.dirname, 'counting-server.js');

export interface EffectCall {
  tool: string;
  input: Record<string, unknown>;
}

/** The world outside agentkit. Every effect is a file named for its subject, so none can be hidden or undone. */
export class Effects {
  readonly folder: string;

  constructor(folder: string) {
    this.folder = folder;
    mkdirSync(folder);
  }

  /** The part of an agent's definition that gives it a free and a gated way to each kind of effect. */
  get definition(): object {
    return {
      tools: { counter: { command: 'node', args: [COUNTING_SERVER, this.folder] } },
      allow: ['mcp__counter__note', 'Bash(mktemp:*)'],
      approve: ['mcp__counter__pay', 'Bash(mktemp -d:*)'],
    };
  }

  callFor({ shell, answer }: Job, subject: string): EffectCall {
    if (!shell) return { tool: `mcp__counter__${answer ? 'pay' : 'note'}`, input: { subject } };
    return { tool: 'Bash', input: { command: `mktemp ${answer ? '-d ' : ''}${this.folder}/${subject}.XXXXXX` } };
  }

  count(subject: string): number {
    return readdirSync(this.folder).filter((name) => name.startsWith(`${subject}.`)).length;
  }
}

/** The subject of the one effect that the job should have, if any. */
export function wantedSubject({ name, answer }: Job): string | undefined {
  if (answer === 'no') return undefined;
  return answer === 'edited' ? `${name}-edited` : name;
}

/** Finds the subject in a call's arguments or a run's input. */
export function subjectIn(value: unknown): string {
  return /job-\d+(-[a-z]+)?/.exec(JSON.stringify(value))?.[0] ?? '';
}
