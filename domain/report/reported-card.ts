import * as z from 'zod';
import { approvalDraft } from '../cards/call-cards.ts';
import { APPROVAL_ACTIONS, type CallOutcome, type Card, HAND_BACK, type Settlement } from '../cards/card.ts';
import { CARD_LIMITS, cardContent } from '../cards/content.ts';
import { TooLargeError } from '../errors.ts';
import { DEEPEST_JSON, isShallow } from '../nesting.ts';
import { parse } from '../validate.ts';
import { clipped, count, reportedId, time } from './fields.ts';

/** A card's limit is on what the model wrote, before it has its names and times. */
const LARGEST_CARD = CARD_LIMITS.bytes + 16 * 1024;

/** One of an agent's own cards as it stands, under the agent's id for it. */
export interface CardReport {
  card: Omit<Card, 'agent' | 'role'>;
  settlement?: Settlement;
  outcome?: CallOutcome;
}

const jsonType = z.enum(['string', 'number', 'integer', 'boolean', 'array', 'object', 'null']);
const choices = z.array(z.union([z.string(), z.number(), z.boolean(), z.null()])).min(1);

/** Only names, types and choices: a stranger's patterns and references could keep the manager busy for ever. */
const shallowSchema = z
  .object({
    properties: z
      .record(
        z.string(),
        z.object({ type: jsonType.optional().catch(undefined), enum: choices.optional().catch(undefined) }).catch({}),
      )
      .optional(),
    required: z.array(z.string()).optional(),
    additionalProperties: z.coerce.boolean().optional(),
  })
  .catch({});

const { type, priority, reportContent, actions, inputs, options, metadata } = cardContent.shape;
const tool = z.string().min(1).max(300);
const attachment = z.object({ name: clipped(300), bytes: z.int().min(0), sha256: z.hash('sha256') });

const card = z.object({
  id: reportedId,
  type,
  priority,
  title: clipped(400),
  description: clipped(5000),
  createdAt: time,
  expiresAt: time.optional(),
  actions: actions.unwrap(),
  tool: tool.optional(),
  revises: reportedId.optional(),
  remote: z.object({ refusal: clipped(500) }).optional(),
  reportContent,
  inputs,
  options,
  metadata,
  attachments: z
    .array(attachment)
    .max(CARD_LIMITS.attachments)
    .refine((files) => files.reduce((sum, { bytes }) => sum + bytes, 0) <= CARD_LIMITS.attachedBytes, 'over 25 MB')
    .optional(),
  call: z.object({ input: z.unknown(), inputSchema: shallowSchema, rules: z.array(z.string()) }).optional(),
  cutOff: z.object({ call: clipped(200), tool, input: z.unknown() }).optional(),
  evaluation: z.object({ pass: z.literal(true), reasons: z.string() }).optional(),
});

const decision = z.object({
  card: reportedId,
  id: z.string().max(100),
  by: clipped(200),
  via: clipped(500),
  at: time,
  action: z.string().min(1).max(200),
  note: clipped(20_000).optional(),
  option: clipped(200).optional(),
  values: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])).optional(),
  input: z.looseObject({}).optional(),
  grant: z.object({ ms: count.pipe(z.number().max(1e12)), matching: z.array(z.string()) }).optional(),
});

const cardReport = z.object({
  card,
  settlement: z
    .object({
      card: reportedId,
      status: z.enum(['handled', 'dismissed', 'expired']),
      at: time,
      decision: decision.optional(),
    })
    .optional(),
  outcome: z.object({ status: z.enum(['worked', 'failed', 'not_run', 'unknown']), detail: clipped(2500) }).optional(),
});

const approval = z.object({
  id: reportedId,
  tool,
  input: z.unknown().default({}),
  at: time.catch(() => new Date().toISOString()),
});

/** Throws a UserError unless it is a card that an agent could have raised. */
export function parseCardReport(sent: unknown): CardReport {
  return withinLimits(parse(cardReport, shallowEnough(sent)));
}

/** The same for one of the original's approvals, whose sender understands only yes and no. */
export function parseApproval(sent: unknown): CardReport {
  const { id, at: createdAt, ...use } = parse(approval, shallowEnough(sent));
  const yesOrNo = APPROVAL_ACTIONS.filter((action) => action.id !== HAND_BACK);
  return withinLimits({
    card: { ...approvalDraft(use, []), id, createdAt, actions: yesOrNo, remote: { yesOrNo: true } },
  });
}

function withinLimits(report: CardReport): CardReport {
  const sizeOf = (value: unknown): number => new TextEncoder().encode(JSON.stringify(value)).length;
  if (sizeOf(report.card) > LARGEST_CARD) throw new TooLargeError('A card holds 256 KB.');
  if (sizeOf(report.settlement) > 4 * CARD_LIMITS.bytes) throw new TooLargeError('An answer holds 1 MB.');
  return report;
}

function shallowEnough(value: unknown): unknown {
  if (!isShallow(value)) throw new TooLargeError(`A card's data may be nested ${DEEPEST_JSON} deep.`);
  return value;
}
