import * as z from 'zod';
import { duration } from '../duration.ts';
import { UserError } from '../errors.ts';
import { isShallow, TOO_DEEP } from '../nesting.ts';
import { parse } from '../validate.ts';
import { type Answer, APPROVE, type Card, DISMISS, declines, type Field } from './card.ts';

const LONGEST_GRANT_MS = 30 * 24 * 60 * 60 * 1000;
const LONGEST_TEXT = 20_000;

/** An answer as a person or a program sends it. Strict, since ignoring a misspelt `input` would send the unedited call. */
export const writtenAnswer = z.strictObject({
  action: z.string().optional(),
  note: z.string().trim().max(LONGEST_TEXT).optional(),
  option: z.string().optional(),
  values: z.looseObject({}).optional(),
  input: z.looseObject({}).refine(isShallow, TOO_DEEP).optional(),
  allowFor: duration.refine((ms) => ms <= LONGEST_GRANT_MS, 'Allow it for 30d at most.').optional(),
  matching: z.array(z.string()).optional(),
});

export type WrittenAnswer = z.output<typeof writtenAnswer>;

/** Throws a UserError unless the answer fits the card. An edit's fit with the tool's schema is the caller's to check. */
export function answerTo(card: Card, written: WrittenAnswer): Answer {
  const { note, option, input, allowFor, matching = [] } = written;
  const action = written.action ?? (card.actions.length === 1 ? card.actions[0]?.id : undefined);
  const chosen = card.actions.find(({ id }) => id === action);
  if (action === undefined || (!chosen && action !== DISMISS)) {
    throw new UserError(`action: choose one of ${[...card.actions.map(({ id }) => id), DISMISS].join(', ')}.`);
  }
  if ((input || allowFor) && !(card.call && action === APPROVE)) {
    throw new UserError('input and allowFor go only with approving a tool call.');
  }
  if ((input || allowFor) && card.remote?.yesOrNo) {
    throw new UserError('This agent understands only yes and no, so it takes no input or allowFor.');
  }
  if (matching.length > 0 && !allowFor) throw new UserError('matching goes only with allowFor.');
  const absent = matching.find((name) => !Object.hasOwn(Object(input ?? card.call?.input), name));
  if (absent !== undefined) throw new UserError(`matching: the call has no argument named "${absent}".`);

  const declined = !chosen || declines(chosen);
  const options = card.options?.map(({ id }) => id) ?? [];
  if (option === undefined ? options.length > 0 && !declined : !options.includes(option)) {
    throw new UserError(
      options.length > 0 ? `option: choose one of ${options.join(', ')}.` : 'option: this card has none.',
    );
  }
  const form = z.strictObject(
    Object.fromEntries((card.inputs ?? []).map((field) => [field.name, valueSchema(field, declined)])),
  );
  const { values } = parse(z.object({ values: form }), { values: written.values ?? {} });
  return {
    action,
    note: note || undefined,
    option,
    values: card.inputs && (values as Answer['values']),
    input,
    grant: allowFor ? { ms: allowFor, matching } : undefined,
  };
}

/** Text is accepted for every type, because that is all that a command line or a form has. */
function valueSchema({ type, required, choices = [] }: Field, declined: boolean): z.ZodType {
  const text = z.string('give some text').max(LONGEST_TEXT);
  const schema = {
    text,
    textarea: text,
    number: z.union(
      [
        z.number(),
        z
          .string()
          .regex(/^-?\d+(\.\d+)?$/)
          .transform(Number),
      ],
      'give a number, such as 12.5',
    ),
    boolean: z.union([z.boolean(), z.stringbool()], 'give true or false'),
    date: z.iso.date('give a date, such as 2027-01-31'),
    select: z.enum(choices, `choose one of ${choices.join(', ')}`),
  }[type];
  const blankIsAbsent = (value: unknown): unknown =>
    typeof value === 'string' && !value.trim() ? undefined : (value ?? undefined);
  return z.preprocess(blankIsAbsent, required && !declined ? schema : schema.optional());
}
