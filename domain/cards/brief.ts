import { clip, oneLine } from '../text.ts';

const SHOWN_OF_A_VALUE = 160;
const SHOWN_IN_ALL = 500;
/** About what a row of the Inbox has room for. */
const SEEN_AT_A_GLANCE = 240;
const PROSE_FROM = 80;

/** A call's arguments in one line. Prose goes last, so that a recipient cannot hide behind a long text. */
export function inBrief(input: unknown): string {
  return clip(partsOf(input).join(' · '), SHOWN_IN_ALL);
}

/** Whether that line leaves out a whole argument, or any part of a command. */
export function briefMisleads(input: unknown): boolean {
  const { command } = Object(input);
  if (typeof command === 'string' && (command.length > SHOWN_OF_A_VALUE || command.includes('\n'))) return true;
  return partsOf(input).slice(0, -1).join(' · ').length > SEEN_AT_A_GLANCE;
}

function partsOf(input: unknown): string[] {
  return Object.entries(Object(input))
    .map(
      ([name, value]) =>
        `${name}: ${oneLine(typeof value === 'string' ? value : JSON.stringify(value), SHOWN_OF_A_VALUE)}`,
    )
    .sort((a, b) => Math.max(a.length, PROSE_FROM) - Math.max(b.length, PROSE_FROM));
}
