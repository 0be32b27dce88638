import { join } from 'node:path';
import { digest } from '../../client/digest.ts';
import { readJson, writeJson } from '../../client/os/json-file.ts';
import type { RunRequest } from '../../domain/run/events.ts';
import { threadOf } from '../../domain/run/summary.ts';

const RUNS_KEPT = 20;

export interface Conversation {
  session?: string;
  /** The latest runs, oldest first. Their logs stand in for the session if the engine has lost it. */
  runs: string[];
}

/** Which engine session each conversation continues. One small file each, so a thousand cost no more than one. */
export class Conversations {
  private readonly folder: string;
  private readonly stateFolder: string;

  constructor(stateFolder: string) {
    this.stateFolder = stateFolder;
    this.folder = join(stateFolder, 'conversations');
  }

  of(request: RunRequest): Conversation {
    if (request.conversation === null) return { runs: [] };
    return readJson<Conversation>(this.path(request)) ?? { session: this.originalSession(request), runs: [] };
  }

  record(request: RunRequest, run: string, session: string | undefined): void {
    if (request.conversation === null) return;
    const before = this.of(request);
    const runs = [...new Set([...before.runs, run])].slice(-RUNS_KEPT);
    writeJson(this.path(request), { session: session ?? before.session, runs });
  }

  /** Where the original agentkit kept the owner's conversations. */
  private originalSession({ caller, conversation }: RunRequest): string | undefined {
    if (caller !== undefined || conversation === null) return undefined;
    const session = readJson<Record<string, unknown>>(join(this.stateFolder, 'sessions.json'))?.[conversation];
    return typeof session === 'string' ? session : undefined;
  }

  private path(request: RunRequest): string {
    return join(this.folder, `${digest(threadOf(request))}.json`);
  }
}
