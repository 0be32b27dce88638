import { UserError } from '../errors.ts';
import type { KeyPath } from './data.ts';

/** Something wrong with a key. The message says what to write instead, and never holds an expanded value. */
export interface Problem {
  path: KeyPath;
  message: string;
}

export interface LocatedProblem {
  line: number;
  key: string;
  message: string;
}

const MOST_SHOWN = 100;

/** One `file:line: key: message` for each problem, which terminals and editors turn into links. */
export function problemsError(file: string, problems: readonly LocatedProblem[]): UserError {
  const lines = problems
    .toSorted((a, b) => a.line - b.line)
    .map(({ line, key, message }) => [`${file}:${line}`, key, message].filter(Boolean).join(': '));
  const distinct = [...new Set(lines)];
  const heading =
    distinct.length > 1
      ? [`The ${file.endsWith('tests.yaml') ? 'tests' : 'agent'} file has ${distinct.length} problems:`]
      : [];
  const rest = distinct.length > MOST_SHOWN ? [`…and ${distinct.length - MOST_SHOWN} more.`] : [];
  return new UserError([...heading, ...distinct.slice(0, MOST_SHOWN), ...rest].join('\n'));
}
