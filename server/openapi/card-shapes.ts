import * as z from 'zod';
import {
  type Action,
  type Attachment,
  CARD_STATUSES,
  CARD_TYPES,
  type CallOutcome,
  type CardBody,
  type CardSummary,
  type Choice,
  type Decision,
  type Field,
  PRIORITIES,
} from '../../domain/cards/card.ts';
import { anyObject, count, type Fields, text, time } from './fields.ts';

const action = z
  .object({ id: text, label: text, style: z.enum(['primary', 'secondary', 'danger']) } satisfies Fields<Action>)
  .meta({ id: 'Action' });

const decision = z
  .object({
    id: text,
    card: text,
    action: text,
    note: text.optional(),
    option: text.optional(),
    values: z.record(text, z.union([text, z.number(), z.boolean()])).optional(),
    input: anyObject.optional(),
    grant: z.object({ ms: count, matching: z.array(text) }).optional(),
    by: text,
    via: text,
    at: time,
  } satisfies Fields<Decision>)
  .meta({ id: 'Decision' });

const outcome = z.object({
  status: z.enum(['worked', 'failed', 'not_run', 'unknown']),
  detail: text,
} satisfies Fields<CallOutcome>);

const field = z.object({
  name: text,
  label: text,
  type: z.enum(['text', 'textarea', 'number', 'boolean', 'date', 'select']),
  required: z.boolean(),
  choices: z.array(text).optional(),
} satisfies Fields<Field>);

export const cardSummary = z.object({
  id: text,
  agent: text,
  role: text,
  run: text.optional(),
  type: z.enum(CARD_TYPES),
  priority: z.enum(PRIORITIES),
  title: text,
  description: text,
  createdAt: time,
  expiresAt: time.optional(),
  actions: z.array(action),
  tool: text.optional(),
  revises: text.optional(),
  mustOpen: z.enum(['form', 'hidden', 'long']).optional(),
  remote: z.object({ yesOrNo: z.boolean().optional(), refusal: text.optional() }).optional(),
  status: z.enum(CARD_STATUSES),
  settledAt: time.optional(),
  decision: decision.optional(),
  chosen: action.optional(),
  outcome: outcome.optional(),
  sending: z.boolean().optional(),
  unused: decision.optional(),
} satisfies Fields<CardSummary>);

export const card = cardSummary.extend({
  reportContent: text.optional(),
  inputs: z.array(field).optional(),
  options: z
    .array(z.object({ id: text, label: text, description: text.optional() } satisfies Fields<Choice>))
    .optional(),
  attachments: z.array(z.object({ name: text, bytes: count, sha256: text } satisfies Fields<Attachment>)).optional(),
  metadata: anyObject.optional(),
  call: z.object({ input: z.unknown(), inputSchema: anyObject as z.ZodType<object>, rules: z.array(text) }).optional(),
  cutOff: z.object({ call: text, tool: text, input: z.unknown() }).optional(),
  evaluation: z.object({ pass: z.literal(true), reasons: text }).optional(),
} satisfies Fields<CardBody>);
