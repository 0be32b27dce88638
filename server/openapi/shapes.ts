import * as z from 'zod';
import type { Answered } from '../../client/cards/cards.ts';
import type { AgentView } from '../../domain/agent/presence.ts';
import type { CardPage } from '../../domain/cards/filter.ts';
import { OUTAGE_KINDS } from '../../domain/hold.ts';
import type { Run } from '../../domain/run/events.ts';
import { RUN_STATUSES, type RunRow, type RunRows } from '../../domain/run/listing.ts';
import type { RunSummary } from '../../domain/run/summary.ts';
import { card, cardSummary } from './card-shapes.ts';
import { cost, count, type Fields, text, time } from './fields.ts';

const run = z.object({
  id: text,
  status: z.enum(['done', 'partial', 'failed', 'cancelled']),
  result: text,
  reason: text.optional(),
  source: text,
  conversation: text.nullable(),
  costUsd: cost,
  ms: count,
} satisfies Fields<Run>);

const runSummary = z.object({
  id: text,
  startedAt: time,
  source: text,
  conversation: text.nullable(),
  input: text,
  status: z.enum(RUN_STATUSES),
  result: text.nullable(),
  reason: text.optional(),
  costUsd: cost,
} satisfies Fields<RunSummary>);

const runRow = z.object({ ...runSummary.shape, agent: text, ms: count.optional() } satisfies Fields<RunRow>);

const agent = z.object({
  name: text,
  title: text,
  role: text,
  description: text,
  engine: text,
  triggers: z.array(z.object({ label: text, kind: text, next: z.array(time) })),
  host: text,
  url: text.optional(),
  online: z.boolean(),
  lastSeen: time.nullable(),
  open: z.object({ working: count, waiting: count, queued: count }),
  hold: z.object({ kind: z.enum(['paused', 'limit', ...OUTAGE_KINDS]), message: text }).optional(),
  problem: text.optional(),
  days: z.array(z.object({ day: z.iso.date(), runs: count, failures: count, tokens: count, costUsd: cost })),
  status: z.enum(['offline', 'paused', 'working', 'waiting', 'idle']),
  local: z.boolean(),
  reporting: z.literal(true).optional(),
} satisfies Fields<AgentView>);

const health = z.object({
  ok: z.boolean(),
  agent: text.optional(),
  engine: text.optional(),
  running: z.object({ id: text, source: text, startedAt: time }).nullish(),
  triggers: z.array(text).optional(),
});

const wholeCard = card.describe('The whole card.');
const next = text.optional().describe('The cursor of the next page, if there is one.');

/** Only the description loads these. The server imports their types, which its handlers must return. */
export const shapes = {
  Ok: z.object({ ok: z.boolean() }).describe('It is done.'),
  Error: z.object({ error: text, card: wholeCard.optional() }).describe('The cause and the next step.'),
  Health: health.describe('The manager gives only `ok`.'),
  Run: run.describe('The run, when it has ended, whatever its status.'),
  RunSummaries: z.array(runSummary).describe('Newest first. A `Link` header gives the next page.'),
  RunRows: z.object({ runs: z.array(runRow), next } satisfies Fields<RunRows>).describe('Newest first.'),
  Card: wholeCard,
  CardPage: z
    .object({ cards: z.array(cardSummary), total: count, next } satisfies Fields<CardPage>)
    .describe('By priority, and then newest first.'),
  Answered: z
    .object({ card: wholeCard, run: text.optional() } satisfies Fields<Answered>)
    .describe('The card, and after `ask_again` the run that asks.'),
  Agents: z.array(agent).describe('The agents, by name.'),
};

/** What the lists hold, so that these have names too. */
export const items = { RunSummary: runSummary, RunRow: runRow, CardSummary: cardSummary, Agent: agent };

export type Shapes = { [Name in keyof typeof shapes]: z.output<(typeof shapes)[Name]> };
