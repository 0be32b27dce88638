import * as z from 'zod';
import { isMap, keyName } from '../agent/data.ts';
import { type LocatedProblem, type Problem, problemsError } from '../agent/problems.ts';
import { schemaProblems } from '../agent/schema-problems.ts';
import { suggest } from '../agent/suggest.ts';
import { readYamlFile } from '../agent/yaml-file.ts';
import { oneLine } from '../text.ts';
import { testCase } from './case-schema.ts';

export const TESTS_FILE = 'tests.yaml';
const MOST_CASES = 200;
const ADVICE = `Write a list of 1 to ${MOST_CASES} cases with no key above it, each as "- input: …" with "expect: …" below.`;

/** `expect` is empty if the case has none. `line` is where the case starts in its file. */
export type TestCase = z.output<typeof testCase> & { name: string; line: number };

/** Throws one UserError with every problem. `file` only labels them. Given the agent's `servers`, it refuses any other. */
export function parseCases(text: string, file: string, servers?: string[]): TestCase[] {
  const fits = (data: unknown): data is unknown[] =>
    Array.isArray(data) && data.length > 0 && data.length <= MOST_CASES;
  const { data, lineOf, problems } = readYamlFile(file, text, { fits, advice: ADVICE });
  const schema = z.toJSONSchema(testCase, { io: 'input' });
  const cases: TestCase[] = [];

  for (const [index, written] of data.entries()) {
    const { data: parsed, error } = testCase.safeParse(written);
    if (parsed) cases.push({ ...parsed, name: oneLine(parsed.name ?? parsed.input, 80), line: lineOf([index]) });
    const located = (
      parsed ? serverProblems(parsed, servers) : schemaProblems(error.issues, isMap(written) ? written : {}, schema)
    ).map(({ path, message }): LocatedProblem => ({ line: lineOf([index, ...path]), key: keyName(path), message }));
    problems.push(...located);
  }
  if (problems.length > 0) throw problemsError(file, problems);
  return cases;
}

/** A misspelt server would make `notCalled` pass whatever the agent did. */
function serverProblems({ tools, permit, checks }: z.output<typeof testCase>, servers?: string[]): Problem[] {
  const named = [
    ...Object.keys(tools).map((tool) => ({ tool, path: ['tools', tool] })),
    ...permit.map((tool, index) => ({ tool, path: ['permit', index] })),
    ...(['called', 'notCalled'] as const).flatMap((list) =>
      checks[list].map(({ tool }, index) => ({ tool, path: ['checks', list, index] })),
    ),
  ];
  return named.flatMap(({ tool, path }) => {
    const server = /^mcp__([^*]+?)(?:__|$)/.exec(tool)?.[1];
    if (!servers || !server || [...servers, 'agentkit'].includes(server)) return [];
    const meant = suggest(server, servers);
    const fix = meant ? `Did you mean "${meant}"?` : 'Add it under tools in agent.yaml, or remove this.';
    return [{ path, message: `The agent has no server "${server}". ${fix}` }];
  });
}
