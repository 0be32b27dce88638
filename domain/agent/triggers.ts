import { CronPattern } from 'croner';
import * as z from 'zod';
import { duration } from '../duration.ts';
import { valueAt } from './data.ts';
import { blankable, isOff, listOf, matching, refuse, scalar, text } from './fields.ts';

type Firing =
  | { kind: 'every'; ms: number }
  | { kind: 'cron'; pattern: string }
  | { kind: 'webhook'; path: string }
  | { kind: 'watch'; folder: string };

export type Trigger = { label: string } & Firing;

const SHORTEST_INTERVAL_MS = 10_000;
const CRON_FIELD_ENDS = [59, 23, 31, 12, 6];
const ONE_KIND = 'Write one of every, cron, webhook or watch, such as "- every: 10m".';

const interval = duration.refine((ms) => ms >= SHORTEST_INTERVAL_MS, 'Write an interval of 10s or more.');
const cron = scalar(
  readCron,
  'Write five fields in quotes: minute (0-59), hour (0-23), day (1-31), month (1-12) and weekday (0-7), such as "0 9 * * 1-5".',
  '0 0 1 1 *',
);
const webhookPath = matching(/^(?!\w+:\/\/)\S+$/, 'Write a path without spaces, such as /hooks/ticket.');

const writtenTrigger = z.strictObject(
  {
    every: blankable(interval.optional()).describe('Starts a run at this interval, such as 10m. At least 10s.'),
    cron: blankable(cron.optional()).describe('Starts a run on a schedule: minute, hour, day, month, weekday.'),
    webhook: blankable(webhookPath.optional()).describe('A POST to this path starts a run with its body as input.'),
    watch: blankable(text.optional()).describe('A new or changed file in this folder starts a run.'),
  },
  ONE_KIND,
);

export const triggers = z.preprocess(
  (value) => (isOff(value) ? [] : value),
  listOf(writtenTrigger.transform(toTrigger), 'Write a list, with "- " before each trigger, such as "- every: 10m".'),
);

/** Labels are logged and shown, so they are made from the file's own text, before variables are expanded. */
export function labelAsWritten(trigger: Trigger, written: unknown): Trigger {
  return { ...trigger, label: `${trigger.kind} ${String(valueAt(written, [trigger.kind])).trim()}` };
}

function toTrigger(written: z.output<typeof writtenTrigger>, context: z.core.$RefinementCtx): Trigger {
  const { every, cron, webhook, watch } = written;
  const firings: Firing[] = [];
  if (every) firings.push({ kind: 'every', ms: every });
  if (cron) firings.push({ kind: 'cron', pattern: cron });
  if (webhook) firings.push({ kind: 'webhook', path: webhook.replace(/^\/*/, '/') });
  if (watch) firings.push({ kind: 'watch', folder: watch });
  const [first, second] = firings;
  if (second) refuse(context, 'An item holds one trigger. Put "- " before this one to make it its own.', second.kind);
  if (first) return { label: first.kind, ...first };
  return context.issues.length > 0 ? z.NEVER : refuse(context, ONE_KIND);
}

function readCron(written: string): string | undefined {
  // croner wants the common `5/10` spelt out as `5-59/10`.
  const pattern = written
    .trim()
    .split(/\s+/)
    .map((field, index) => field.replace(/(?<=^|,)(\d+)\//g, `$1-${CRON_FIELD_ENDS[index]}/`))
    .join(' ');
  try {
    new CronPattern(pattern, undefined, { mode: '5-part' });
    return pattern;
  } catch {
    return undefined;
  }
}
