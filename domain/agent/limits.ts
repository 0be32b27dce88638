import { duration } from '../duration.ts';
import { blankable, readNumber, scalar, section, wholeNumber } from './fields.ts';

const LONGEST_STEP_MS = 12 * 60 * 60 * 1000;

/** `off` is the only way to lift a daily limit, so that no slip of the hand does. */
function daily(example: string, isSound: (amount: number) => boolean): ReturnType<typeof scalar<number>> {
  const read = (text: string): number | undefined => {
    if (/^(off|none|false)$/i.test(text.trim())) return Number.POSITIVE_INFINITY;
    const amount = readNumber(text.replaceAll('_', '').replace(/^\s*\$/, '')) ?? 0;
    return amount > 0 && isSound(amount) ? amount : undefined;
  };
  return scalar(read, `Write a number above zero with no commas, such as ${example}, or off.`, 1).meta({
    type: ['number', 'string'],
  });
}

const stepDuration = duration.refine((ms) => ms <= LONGEST_STEP_MS, 'Write 12h or less.');

export const limits = section(
  {
    dailyUsd: blankable(daily('25', Number.isFinite).prefault('25')).describe(
      'The most that the agent may spend in a day.',
    ),
    dailyTokens: blankable(daily('5000000', Number.isInteger).prefault('off')).describe(
      'The most tokens, in and out, in a day.',
    ),
    dailyRuns: blankable(daily('1000', Number.isInteger).prefault('1000')).describe(
      'The most runs that may begin in a day.',
    ),
    stepTime: blankable(stepDuration.prefault('1h')).describe(
      'A step, or an approved call, that takes longer is stopped.',
    ),
    stepIdle: blankable(stepDuration.prefault('10m')).describe(
      'An engine that is silent for this long, with no call out, is stopped.',
    ),
    stepCalls: blankable(wholeNumber(1, 100_000).default(500)).describe('The most tool calls in one step.'),
    backlog: blankable(wholeNumber(1, 100_000).default(10_000)).describe(
      'The most runs that may be open at once. Past it, new inputs are refused.',
    ),
  },
  'Write keys such as dailyUsd under it.',
);
