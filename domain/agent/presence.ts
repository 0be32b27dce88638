import type { DayUsage, Hold } from '../hold.ts';

/** An agent that has not been heard from for two of these is offline. */
export const PRESENCE_RENEWED_MS = 60_000;

export interface AgentProfile {
  name: string;
  title: string;
  role: string;
  description: string;
  engine: string;
  /** `next` has the coming times of a schedule, while the agent is online. */
  triggers: { label: string; kind: string; next: string[] }[];
}

/** What an agent says about itself. Other hosts read it, so it holds no secret, rule or instruction. */
export interface Presence extends AgentProfile {
  host: string;
  /** Its own page. */
  url?: string;
  online: boolean;
  lastSeen: string | null;
  open: { working: number; waiting: number; queued: number };
  hold?: Pick<Hold, 'kind' | 'message'>;
  /** Why its saved definition cannot be used. */
  problem?: string;
  /** Oldest first, up to its host's today. */
  days: (DayUsage & { day: string })[];
}

export type AgentStatus = 'offline' | 'paused' | 'working' | 'waiting' | 'idle';

export interface AgentView extends Presence {
  status: AgentStatus;
  /** Its folder is within reach, so its runs, chat, memory and pausing are too. */
  local: boolean;
  /** It is on another Temporal, and checks in. Its `name` is `<name>@<host>`. */
  reporting?: true;
}

export interface Lesson {
  id: string;
  /** Such as "2027-01-02 (run abc)". */
  heading: string;
  text: string;
}

export interface MemoryPage {
  /** What the owner wrote above the first lesson. */
  pinned: string;
  /** Newest first. */
  lessons: Lesson[];
  total: number;
}

export function statusOf({ online, hold, open }: Presence): AgentStatus {
  if (!online) return 'offline';
  if (hold) return 'paused';
  if (open.working > 0) return 'working';
  return open.waiting > 0 ? 'waiting' : 'idle';
}
