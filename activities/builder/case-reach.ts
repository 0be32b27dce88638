import { stringify } from 'yaml';
import type { Agent } from '../../client/agent/load.ts';
import type { ReviewItem } from '../../domain/builder/view.ts';
import { namesTool, parseRule } from '../../domain/policy/rule.ts';
import { TESTS_FILE, type TestCase } from '../../domain/suite/cases.ts';
import { runsPrograms } from './runs-programs.ts';

/** A test makes these calls for real, with no `permit`. */
const READING_TOOLS = ['Read', 'Grep', 'Glob', 'WebFetch', 'WebSearch'];

/** A case can let calls run, say yes in the owner's place, and lay its files over the scripts that the owner accepted. */
export function reachOfCases(agent: Agent, cases: TestCase[]): ReviewItem[] {
  const gatesReading = agent.spec.approve.some((rule) =>
    READING_TOOLS.some((tool) => namesTool(parseRule(rule), tool)),
  );
  const reaching = cases.flatMap(({ name, input, permit, answers, files }) => {
    const parts = Object.entries({
      permit,
      answers: permit.length > 0 || gatesReading ? answers : {},
      files: runsPrograms(agent) ? files : {},
    }).filter(([, part]) => Object.keys(part).length > 0);
    return parts.length > 0 ? [{ name, input, ...Object.fromEntries(parts) }] : [];
  });
  if (reaching.length === 0) return [];
  const text = stringify(reaching, { lineWidth: 0, aliasDuplicateObjects: false });
  return [{ key: TESTS_FILE, about: 'What its tests really run, approve for you, or give to its programs', text }];
}
