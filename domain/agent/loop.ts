import * as z from 'zod';
import { blankable, isBlank, onOrOff, readNumber, scalar, section } from './fields.ts';

const DEFAULT_STEPS = 4;
const MOST_STEPS = 20;

// Unlike every other switch, a blank one is off: existing folders rely on that.
const stepSwitch = z.preprocess(
  (value) => (value !== undefined && isBlank(value) ? false : value),
  onOrOff.default(true),
);

const maxSteps = scalar(readSteps, `Write a number from 1 to ${MOST_STEPS}.`, DEFAULT_STEPS);
const dollars = scalar(readDollars, 'Write an amount in US dollars, such as 0.50, or 0 for no limit.', 0);

export const loop = section(
  {
    plan: stepSwitch.describe('Write a plan before acting.'),
    check: stepSwitch.describe('Judge the result against the goal, and act again on what is left.'),
    maxSteps: blankable(maxSteps.default(DEFAULT_STEPS)).meta({
      description: `How often a run may act, from 1 to ${MOST_STEPS}.`,
      type: ['integer', 'string'],
    }),
    budgetUsd: blankable(dollars.optional())
      .transform((usd) => usd || undefined)
      .optional()
      .meta({
        description: 'The most that one run may cost, in US dollars. 0 is no limit.',
        type: ['number', 'string'],
      }),
  },
  'Write plan, check, maxSteps or budgetUsd under it.',
);

function readSteps(text: string): number {
  return Math.min(MOST_STEPS, Math.max(1, Math.floor(readNumber(text) || DEFAULT_STEPS)));
}

function readDollars(text: string): number | undefined {
  const usd = readNumber(text.trim().replace(/^\$/, ''));
  return usd !== undefined && usd >= 0 ? usd : undefined;
}
