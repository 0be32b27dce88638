import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { type AgentView, type Presence, statusOf } from '../../domain/agent/presence.ts';
import { messageOf, NotFoundError } from '../../domain/errors.ts';
import { isBuildSession } from '../builder/places.ts';
import type { Temporal } from '../temporal/connect.ts';
import { type KnownAgent, knownAgents } from './known.ts';
import { absent, LocalAgent } from './local-agent.ts';
import { publishedPresences } from './presence.ts';

const LIST_PATIENCE_MS = 2000;

/** The agents that a server shows: `only` that one, or else those of this home and of the namespace's other hosts. */
export class Directory {
  /** Why the agent in a folder could not start, as far as this process has tried. */
  readonly failures = new Map<string, string>();
  /** The agents that check in, if this is a manager's directory. */
  reporting: () => Promise<Presence[]> = async () => [];
  private readonly opened = new Map<string, { agent: LocalAgent; born: number }>();
  private published: Presence[] = [];
  private readonly temporal: Temporal;
  readonly only: KnownAgent | undefined;

  constructor(temporal: Temporal, only?: KnownAgent) {
    this.temporal = temporal;
    this.only = only;
  }

  async list(): Promise<AgentView[]> {
    const views = new Map<string, AgentView>();
    const [elsewhere, reporting] = await Promise.all([this.elsewhere(), this.reporting()]);
    for (const presence of elsewhere) views.set(presence.name, viewOf(presence, false));
    for (const presence of reporting) views.set(presence.name, { ...viewOf(presence, false), reporting: true });
    // A build session has its own page.
    const local = this.local().filter(({ known }) => !isBuildSession(known));
    for (const agent of local) {
      const presence = presenceOf(agent);
      const other = views.get(presence.name);
      // An agent that has moved to another host leaves its old folder behind.
      if (other?.online && !presence.online && other.host !== presence.host) continue;
      if (presence.online) this.failures.delete(agent.known.folder);
      const problem = presence.problem ?? this.failures.get(agent.known.folder);
      views.set(presence.name, viewOf({ ...presence, problem }, true));
    }
    const folders = new Set(local.map(({ known }) => known.folder));
    for (const [folder, problem] of this.failures) {
      if (folders.has(folder)) continue;
      // It has never run, so it has no name yet.
      const name = views.has(basename(folder)) ? folder : basename(folder);
      views.set(name, viewOf({ ...absent(name), problem }, false));
    }
    return [...views.values()].sort((a, b) => a.name.localeCompare(b.name));
  }

  local(): LocalAgent[] {
    return (this.only ? [this.only] : knownAgents()).map((known) => {
      const key = `${known.name} ${known.folder}`;
      // A state folder that was deleted and made again has other runs.
      const born = statSync(known.stateFolder).birthtimeMs;
      const opened = this.opened.get(key);
      const agent = opened?.born === born ? opened.agent : new LocalAgent(known, this.temporal.client);
      this.opened.set(key, { agent, born });
      return agent;
    });
  }

  get(name: string): LocalAgent {
    const agent = this.local().find(({ known }) => known.name === name);
    if (agent) return agent;
    throw new NotFoundError(
      `There is no agent named ${JSON.stringify(name)} here. If it runs on another host, use its own page.`,
    );
  }

  /** While Temporal is away, what it said last. */
  private async elsewhere(): Promise<Presence[]> {
    if (this.only) return [];
    const { client } = this.temporal;
    this.published = await client.connection
      .withDeadline(Date.now() + LIST_PATIENCE_MS, () => publishedPresences(client))
      .catch(() => this.published);
    return this.published;
  }
}

/** One agent's damaged files must not hide the others. */
function presenceOf(agent: LocalAgent): Presence {
  try {
    return agent.presence();
  } catch (error) {
    return { ...absent(agent.known.name), problem: `Cannot read ${agent.known.stateFolder}: ${messageOf(error)}` };
  }
}

function viewOf(presence: Presence, local: boolean): AgentView {
  const triggers = presence.triggers.map((trigger) => (presence.online ? trigger : { ...trigger, next: [] }));
  return { ...presence, triggers, status: statusOf(presence), local };
}
