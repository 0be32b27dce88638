import type { Agent } from '../../client/agent/load.ts';
import { namesTool, parseRule } from '../../domain/policy/rule.ts';
import { engineNamed } from '../engines/index.ts';

/** Whether something could load a file of the agent's as code. An engine that is not confined reads its settings there. */
export function runsPrograms({ spec }: Agent): boolean {
  return (
    Object.values(spec.tools).some(({ type }) => type === 'stdio') ||
    [...spec.allow, ...spec.approve].some((rule) => namesTool(parseRule(rule), 'Bash')) ||
    engineNamed(spec.engine).ownTools === 'unchecked'
  );
}
