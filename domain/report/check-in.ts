import * as z from 'zod';
import { OUTAGE_KINDS } from '../hold.ts';
import { clipped, count, reportedId, time } from './fields.ts';

export const REPORT_PATH = '/api/agentkit/report';
export const CHECK_IN_MS = 30_000;
export const OFFLINE_AFTER_MS = 3 * CHECK_IN_MS;

export const REPORT_LIMITS = {
  runs: 50,
  result: 2000,
  /** Whole cards in one check-in, and decisions in one reply. */
  cards: 20,
  waiting: 5000,
  agentsPerToken: 100,
  agentCheckInsPerMinute: 600,
  tokenCheckInsPerMinute: 6000,
  bytesPerDay: 2 * 1024 ** 3,
} as const;

const agent = z.object({
  name: z.string().regex(/^[a-z][a-z0-9-]{0,63}$/, 'use a letter, and then up to 63 of a-z, 0-9 and -'),
  title: clipped(200),
  description: clipped(1000),
  engine: clipped(100),
  triggers: z
    .array(clipped(200))
    .catch([])
    .transform((labels) => labels.slice(0, 50)),
  host: clipped(1000).transform((host) => host.replace(/[^\w.-]/g, '-').slice(0, 100) || 'unknown'),
  pid: z.number().int().nullable().catch(null),
  chat: z
    .url({ protocol: /^https?$/ })
    .max(500)
    .nullable()
    .catch(null),
  version: clipped(50).transform((version) => version || null),
  startedAt: time.nullable().catch(null),
});

const run = z.object({
  id: z.string().min(1).max(200),
  status: z.enum(['done', 'partial', 'failed', 'cancelled']).catch('failed'),
  source: clipped(200),
  costUsd: z.number().min(0).max(1e6).nullable().catch(null),
  ms: count,
  result: clipped(REPORT_LIMITS.result),
  at: time.catch(() => new Date().toISOString()),
});

/** What agentkit adds to the original's check-in. Cards are parsed one by one, so that a bad one holds up no other. */
const extended = z.object({
  /** Tells two folders apart that share a name and a host. */
  instance: reportedId,
  /** Tells whether the manager is on the agent's own Temporal. */
  temporal: clipped(100),
  now: time,
  /** False in the last check-in before it stops. */
  online: z.boolean(),
  role: clipped(200),
  open: z.object({ working: count, waiting: count, queued: count }),
  hold: z
    .object({ kind: z.enum(['paused', 'limit', ...OUTAGE_KINDS]), message: clipped(1000) })
    .optional()
    .catch(undefined),
  /** Every card that the manager should have open. */
  waiting: z.array(reportedId).max(REPORT_LIMITS.waiting),
  cards: z.array(z.unknown()).max(REPORT_LIMITS.cards),
  /** The reply's `askAgain` that have been seen to. */
  askedAgain: z.array(reportedId).max(REPORT_LIMITS.cards),
});

/** Text that is too long is cut, not refused: a refusal would only be sent again. */
export const checkIn = z.object({
  agent,
  current: z
    .object({ id: clipped(200), source: clipped(200), startedAt: time })
    .nullable()
    .catch(null),
  runs: z.array(run).max(REPORT_LIMITS.runs).default([]),
  pending: z.array(z.unknown()).default([]),
  extended: extended.optional(),
});

export const checkInReply = z.object({
  decisions: z
    .array(
      z.object({
        id: z.string(),
        allow: z.boolean(),
        by: clipped(200),
        note: z.string().nullish(),
        /** The whole answer, where `allow` is too little. `decisionId` comes back on the card if it won. */
        answer: z.unknown().optional(),
        decisionId: z.string().max(100).optional(),
        via: clipped(200).optional(),
      }),
    )
    .default([]),
  /** Absent if the manager speaks only the original's shape. */
  extended: z
    .object({
      /** The manager sees the agent and its cards without being told. */
      sameTemporal: z.boolean().default(false),
      key: z
        .string()
        .regex(/^[\w.@-]*$/)
        .default(''),
      /** Below it, `/inbox/<id>` leads to the manager's copy of a card. Absent without remote access. */
      page: z
        .url({ protocol: /^https$/ })
        .max(500)
        .optional()
        .catch(undefined),
      missing: z.array(z.string()).default([]),
      /** Cards that the agent waits on, whose copies are closed. A copy cannot reopen, so each needs a new id. */
      closed: z.array(z.string()).default([]),
      refused: z.array(z.object({ id: z.string(), error: clipped(500) })).default([]),
      askAgain: z.array(z.string()).max(REPORT_LIMITS.cards).default([]),
    })
    .optional(),
});

export type CheckIn = z.output<typeof checkIn>;
export type ReportedRun = CheckIn['runs'][number];
export type CheckInReply = z.output<typeof checkInReply>;
export type SentDecision = CheckInReply['decisions'][number];

/** As many of the items as one message should carry, and at least one. */
export function oneLoad<Item>(items: Item[], bytes: number): Item[] {
  let used = 0;
  return items.slice(0, REPORT_LIMITS.cards).filter((item, index) => {
    used += new TextEncoder().encode(JSON.stringify(item)).length;
    return index === 0 || used <= bytes;
  });
}
