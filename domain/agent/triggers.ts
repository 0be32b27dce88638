import { CronPattern } from 'croner';
import * as z from 'zod';
import { duration } from '../duration.ts';
import { everFires } from '../triggers/cron.ts';
import type { Trigger } from '../triggers/types.ts';
import { pathProblem } from '../triggers/webhook-path.ts';
import { valueAt } from './data.ts';
import { blankable, isOff, listOf, matching, refuse, scalar, text } from './fields.ts';
import type { Problem } from './problems.ts';
import { KINDS_OF_OPTION, triggerOptions } from './trigger-options.ts';

export type { Trigger };

const SHORTEST_INTERVAL_MS = 10_000;
const CRON_FIELD_ENDS = [59, 23, 31, 12, 6];
const ONE_KIND = 'Write one of every, cron, webhook or watch, such as "- every: 10m".';

const interval = duration.refine((ms) => ms >= SHORTEST_INTERVAL_MS, 'Write an interval of 10s or more.');
const cron = scalar(
  readCron,
  'Write five fields in quotes: minute (0-59), hour (0-23), day (1-31), month (1-12) and weekday (0-7), such as "0 9 * * 1-5".',
  '0 0 1 1 *',
).pipe(
  z
    .string()
    .refine(everFires, 'This never fires, because none of its months has such a day. Change the day or the month.'),
);
const webhookPath = matching(/^(?!\w+:\/\/)\S+$/, 'Write a path without spaces, such as /hooks/ticket.').transform(
  (written, context) => {
    const path = written.replace(/^\/*/, '/');
    const problem = pathProblem(path);
    return problem ? refuse(context, problem) : path;
  },
);

const writtenTrigger = z.strictObject(
  {
    every: blankable(interval.optional()).describe('Starts a run at this interval, such as 10m. At least 10s.'),
    cron: blankable(cron.optional()).describe('Starts a run on a schedule: minute, hour, day, month, weekday.'),
    webhook: blankable(webhookPath.optional()).describe('A POST to this path starts a run with its body as input.'),
    watch: blankable(text.optional()).describe('A new or changed file in this folder starts a run.'),
    ...triggerOptions,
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

/** What only shows when the webhooks are seen together, and with the port that serves them. */
export function webhookProblems(all: readonly Trigger[], hasOwnPort: boolean): Problem[] {
  return all.flatMap((trigger, index) => {
    if (trigger.kind !== 'webhook') return [];
    const path = ['triggers', index, 'webhook'];
    const problem = (message: string): Problem[] => [{ path, message }];
    if (hasOwnPort && !trigger.secret) {
      return problem('With interfaces.webhooks, every webhook needs a secret. Add secret: "${WEBHOOK_SECRET}".');
    }
    const isShadowed = all
      .slice(0, index)
      .some((other) => other.kind === 'webhook' && other.path === trigger.path && !other.filter);
    return isShadowed ? problem('An earlier webhook takes all that comes to this path. Give that one a filter.') : [];
  });
}

function toTrigger(written: z.output<typeof writtenTrigger>, context: z.core.$RefinementCtx): Trigger {
  const { every, cron, webhook, watch, ...options } = written;
  const found: Trigger[] = [];
  if (every) found.push({ label: '', kind: 'every', ms: every });
  if (cron) found.push({ label: '', kind: 'cron', pattern: cron });
  if (webhook) found.push({ label: '', kind: 'webhook', path: webhook });
  if (watch) found.push({ label: '', kind: 'watch', folder: watch });
  const [first, second] = found;
  if (!first) return context.issues.length > 0 ? z.NEVER : refuse(context, ONE_KIND);
  if (second) {
    return refuse(context, 'An item holds one trigger. Put "- " before this one to make it its own.', second.kind);
  }
  for (const [option, kinds] of Object.entries(KINDS_OF_OPTION)) {
    if (valueAt(options, [option]) === undefined || kinds.includes(first.kind)) continue;
    refuse(context, `This key goes with ${kinds.join(' or ')}, not with ${first.kind}. Move or remove it.`, option);
  }
  return { ...first, ...options };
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
