import type { Presence } from '../agent/presence.ts';
import { type CheckIn, OFFLINE_AFTER_MS, type ReportedRun } from './check-in.ts';

/** What a manager keeps of an agent that reports to it. */
export interface ReportRecord {
  /** `<name>@<host>`, which no local agent can be called. */
  key: string;
  /** The name of the token that reported it first, and the only one that may. */
  reporter: string;
  /** Starts the id of each of its cards here. Random, so that no other reporter can name them. */
  prefix: string;
  agent: CheckIn['agent'];
  current: CheckIn['current'];
  state?: Pick<NonNullable<CheckIn['extended']>, 'instance' | 'online' | 'role' | 'open' | 'hold'>;
  lastSeen: string;
  /** Newest first. */
  runs: ReportedRun[];
  /** Digests of the latest runs' ids. */
  counted: string[];
  /** Runs that ended by this time are not counted: the agent has lost its place since, and sends them all again. */
  countedUntil?: string;
  totals: { runs: number; failed: number; costUsd: number };
  days: Presence['days'];
  /** Its ids of the cards that it waits on, and of those whose decisions it has been given. */
  waiting: string[];
  sent: string[];
}

/** An entry of `GET /api/agentkit/agents`. */
export type ReportingAgent = CheckIn['agent'] &
  Pick<ReportRecord, 'key' | 'reporter' | 'lastSeen' | 'current' | 'runs' | 'totals'> & {
    online: boolean;
    pending: { id: string; tool: string; input: unknown; at: string; card: string }[];
  };

/** The answer of `GET /api/agentkit/connect`. */
export interface Connection {
  token: string;
  local: string;
  remote: string[];
  /** Null if there is no remote access, or its certificate is the user's own and needs no pinning. */
  cert: string | null;
}

export function isOnline({ state, lastSeen }: ReportRecord): boolean {
  return state?.online !== false && Date.now() - Date.parse(lastSeen) < OFFLINE_AFTER_MS;
}

export function presenceOf(record: ReportRecord): Presence {
  const { key, agent, state, current, lastSeen, days, waiting } = record;
  const online = isOnline(record);
  const open = state?.open ?? {
    working: Number(current !== null && !waiting.length),
    waiting: waiting.length,
    queued: 0,
  };
  return {
    name: key,
    title: agent.title || agent.name,
    role: state?.role ?? '',
    description: agent.description,
    engine: agent.engine,
    triggers: agent.triggers.map((label) => ({ label, kind: label.split(/\W/)[0] ?? '', next: [] })),
    host: agent.host,
    url: agent.chat ?? undefined,
    online,
    lastSeen,
    open: online ? open : { working: 0, waiting: 0, queued: open.working + open.waiting + open.queued },
    hold: online ? state?.hold : undefined,
    days,
  };
}
