import type { SuiteResults } from '../suite/results.ts';
import { clip } from '../text.ts';

/** The `source` of a build session's runs. */
export const BUILDER_SOURCE = 'builder';
/** The `messageId` of the run that holds the task. */
export const TASK_MESSAGE = 'task';

const QUOTED = 1500;

/** What the session is told about the tests that failed. */
export function fixRequest({ list, total }: SuiteResults): string {
  const failures = list
    .filter(({ pass }) => !pass)
    .map(({ name, input, expect, result, why, files, calls }) =>
      [
        `Test: ${name}`,
        input !== name && `Input: ${clip(input, QUOTED)}`,
        expect && `Expected: ${clip(expect, QUOTED)}`,
        `The agent replied: ${clip(result, QUOTED)}`,
        calls.length > 0 &&
          `Its calls: ${clip(calls.map((call) => `${call.tool} (${call.outcome})`).join(', '), QUOTED)}`,
        files.length > 0 &&
          `Its files: ${clip(files.map((file) => `${file.path} (${file.change})`).join(', '), QUOTED)}`,
        `Why it failed: ${clip(why, QUOTED)}`,
      ]
        .filter(Boolean)
        .join('\n'),
    );
  return [`${failures.length} of ${total} tests failed. Find the cause of each, and fix it.`, ...failures].join('\n\n');
}
