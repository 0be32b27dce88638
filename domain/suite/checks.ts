import { valueAt } from '../agent/data.ts';
import { matchesWildcard } from '../policy/wildcard.ts';
import { isTool } from './calls.ts';
import type { TestCase } from './cases.ts';
import type { CaseCall } from './results.ts';

type Checks = TestCase['checks'];
type CallCheck = Checks['called'][number];

/** A sentence for each check that does not hold. A refused call counts against the agent both ways. */
export function failedChecks(
  { called, notCalled, exists, absent }: Checks,
  calls: CaseCall[],
  isThere: (path: string) => boolean,
): string[] {
  const accepted = calls.filter(({ outcome }) => outcome !== 'refused');
  return [
    ...called
      .filter((check) => !accepted.some((call) => fits(check, call)))
      .map((check) => {
        const refusal = calls.find((call) => fits(check, call));
        return refusal ? `${label(check)} was refused: ${refusal.output}` : `${label(check)} was not called.`;
      }),
    ...notCalled
      .filter((check) => calls.some((call) => fits(check, call)))
      .map((check) => `${label(check)} was called, and must not be.`),
    ...exists.filter((path) => !isThere(path)).map((path) => `${path} does not exist.`),
    ...absent.filter(isThere).map((path) => `${path} exists, and must not.`),
  ];
}

export function hasChecks(checks: Checks): boolean {
  return Object.values(checks).some((list) => list.length > 0);
}

function fits(check: CallCheck, { tool, input }: CaseCall): boolean {
  const hasArgument = ([name, pattern]: [string, string]): boolean => {
    const value = valueAt(input, [name]);
    return value !== undefined && matchesWildcard(pattern, typeof value === 'string' ? value : JSON.stringify(value));
  };
  return isTool(check.tool, tool) && Object.entries(check.with).every(hasArgument);
}

function label(check: CallCheck): string {
  return Object.keys(check.with).length > 0 ? `${check.tool} with ${JSON.stringify(check.with)}` : check.tool;
}
