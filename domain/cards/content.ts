import * as z from 'zod';
import { duration } from '../duration.ts';
import { isShallow, TOO_DEEP } from '../nesting.ts';
import {
  type Action,
  APPROVAL_ACTIONS,
  ASK_AGAIN,
  CARD_TYPES,
  type CardType,
  DISMISS,
  isBlocking,
  PRIORITIES,
} from './card.ts';

export const CARD_LIMITS = {
  bytes: 256 * 1024,
  perRun: 200,
  bytesPerRun: 8 * 1024 * 1024,
  attachments: 10,
  attachedBytes: 25 * 1024 * 1024,
} as const;

const label = z.string().trim().min(1).max(200);
const distinct = <Item>(key: keyof Item & string) =>
  [
    (items: Item[]) => new Set(items.map((item) => item[key])).size === items.length,
    `each needs a ${key} of its own`,
  ] as const;

const action = z.strictObject({
  id: label.refine((id) => id !== DISMISS && id !== ASK_AGAIN, 'this id is reserved; choose another'),
  label,
  style: z.enum(['primary', 'secondary', 'danger']).default('secondary'),
});
const field = z
  .strictObject({
    name: z.string().regex(/^[a-zA-Z][\w-]{0,63}$/, 'use letters, digits, _ and -, starting with a letter'),
    label,
    type: z.enum(['text', 'textarea', 'number', 'boolean', 'date', 'select']).default('text'),
    required: z.boolean().default(false),
    choices: z.array(label).min(1).max(100).optional(),
  })
  .refine(
    ({ type, choices }) => (type === 'select') === (choices !== undefined),
    'a select needs choices, and no other type takes them',
  );
const choice = z.strictObject({ id: label, label, description: z.string().max(2000).optional() });

/** The arguments of `emit_owner_card`. */
export const cardContent = z
  .strictObject({
    type: z.enum(CARD_TYPES),
    title: label,
    description: z.string().max(4000, 'keep it under 4,000 characters, and put the rest in reportContent').default(''),
    priority: z.enum(PRIORITIES).default('medium'),
    reportContent: z.string().optional().describe('Markdown'),
    actions: z
      .array(action)
      .min(1)
      .max(8)
      .refine(...distinct<z.output<typeof action>>('id'))
      .optional()
      .describe('Buttons'),
    inputs: z
      .array(field)
      .max(30)
      .refine(...distinct<z.output<typeof field>>('name'))
      .optional()
      .describe('Form fields'),
    options: z
      .array(choice)
      .min(1)
      .max(50)
      .refine(...distinct<z.output<typeof choice>>('id'))
      .optional()
      .describe('Pick one'),
    attachments: z.array(z.string()).max(CARD_LIMITS.attachments).optional().describe('Paths of files'),
    metadata: z.looseObject({}).refine(isShallow, TOO_DEEP).optional(),
    expiresIn: duration.optional().describe('Such as 2h. Default: never'),
  })
  .refine(
    ({ type, metadata }) =>
      type !== 'report_ready' || (typeof metadata?.deliverableId === 'string' && metadata.deliverableId !== ''),
    {
      path: ['metadata', 'deliverableId'],
      message: 'a report_ready card needs one: a short text that names the deliverable',
    },
  )
  .refine((card) => isBlocking(card) || !(card.inputs?.length || card.options), {
    path: ['type'],
    message: 'the answer to this type would not reach you; use decision_required to ask something',
  });

export function defaultActions(type: CardType): Action[] {
  if (type === 'approval_needed') return APPROVAL_ACTIONS;
  if (type === 'decision_required') return [{ id: 'submit', label: 'Send answer', style: 'primary' }];
  if (type === 'manual_task') return [{ id: 'done', label: 'Done', style: 'primary' }];
  return [{ id: 'acknowledge', label: 'Got it', style: 'primary' }];
}
