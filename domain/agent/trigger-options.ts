// The keys that sit beside `every`, `cron`, `webhook` or `watch` in a list item.
import * as z from 'zod';
import { duration, parseDuration } from '../duration.ts';
import { isTimeZone } from '../triggers/cron.ts';
import { ON_TIME_MS } from '../triggers/slots.ts';
import type { Trigger } from '../triggers/types.ts';
import { isMap } from './data.ts';
import { blankable, isOff, matching, refuse, scalar, text } from './fields.ts';
import { hasVariable } from './variables.ts';

const STANDARD_SECRET = /^whsec_(?=.)([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;
const CONDITION = 'Write a value, a list of values, or { not: value }.';

const timezone = scalar(
  (name) => (isTimeZone(name.trim()) ? name.trim() : undefined),
  'Write a time zone such as Europe/Berlin or UTC.',
  'UTC',
);
const catchUp = scalar(
  (value) => (isOff(value) || value.trim() === '0' ? 0 : parseDuration(value)),
  'Write how late a run may start, such as 2h, or false for never late.',
  0,
)
  .transform((ms) => ms || ON_TIME_MS)
  .meta({ type: ['string', 'boolean'] });

// Not blankable: a secret that is blank by accident must not open the webhook.
export const secret = scalar(
  (value) => value.trim() || undefined,
  'Write a secret that is not empty, such as "${WEBHOOK_SECRET}", or remove the key.',
).pipe(
  z
    .string()
    .refine(
      (value) => !value.startsWith('whsec_') || hasVariable(value) || STANDARD_SECRET.test(value),
      'After whsec_ comes base64. Copy the whole secret from the sender.',
    ),
);

const oneOrMore = (item: z.ZodType<string>): z.ZodType<string[]> =>
  z.preprocess((value) => [value].flat(), z.array(item).min(1, 'Write at least one value.'));
const conditionValues = oneOrMore(scalar((value) => value, CONDITION));
const condition = z.unknown().transform((written, context) => {
  const not = isMap(written) && Object.keys(written).join() === 'not';
  const values = conditionValues.safeParse(not ? written.not : written).data;
  return values ? { values, not } : refuse(context, CONDITION);
});
const filter = z.record(z.string(), condition, 'Write a path and a value on each line, such as "action: opened".');
const key = matching(/^[^\s$]\S*$|^\$[^.\s]\S*$/, 'Write a path into the body, such as issue.number.');
const ignore = oneOrMore(matching(/^[^!]/, 'Write a name or a glob, such as "*.log".')).meta({
  type: ['array', 'string'],
});

export const triggerOptions = {
  input: blankable(text.optional()).describe('Text that comes first in the input of each run.'),
  timezone: blankable(timezone.optional()).describe("For a schedule, such as Europe/Berlin. By default, the host's."),
  catchUp: blankable(catchUp.optional()).describe('How late a missed slot may still run, such as 2h. false is never.'),
  secret: secret.optional().describe("Verifies a webhook's signature or bearer token."),
  filter: blankable(filter.optional()).describe('Paths into the body, or headers.<name>, and the values to accept.'),
  key: blankable(key.optional()).describe('A path into the body. Equal values share one conversation, in order.'),
  settle: blankable(duration.optional()).describe('How long a file must stay unchanged to be complete. Default 2s.'),
  ignore: blankable(ignore.optional()).describe('Names or globs in a watched folder that start nothing.'),
};

export const KINDS_OF_OPTION: Record<string, Trigger['kind'][]> = {
  timezone: ['cron', 'every'],
  catchUp: ['cron', 'every'],
  secret: ['webhook'],
  filter: ['webhook'],
  key: ['webhook'],
  settle: ['watch'],
  ignore: ['watch'],
};
