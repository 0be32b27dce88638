// Checks that look at several keys, or at what a value was before its variables were expanded. They work on
// unvalidated data, so that their findings come together with the schema's.
import { ruleProblem } from '../policy/rule.ts';
import { isMap, type KeyPath, keyName, valueAt } from './data.ts';
import { isBlank } from './fields.ts';
import type { Problem } from './problems.ts';
import { suggest } from './suggest.ts';
import { hasVariable, type VariableUse } from './variables.ts';

const OWN_SERVER = 'agentkit';
// No "__" inside and no "_" at an end, or mcp__<id>__<tool> could be split in two ways.
const TOOL_ID = /^[A-Za-z0-9-]+(_[A-Za-z0-9-]+)*$/;
const LOST_WHEN_BLANK = ['approve', 'loop.budgetUsd', 'loop.check', 'limits.dailyTokens'];

export function toolIdProblems(data: unknown): Problem[] {
  return toolIds(data).flatMap((id) => {
    const path = ['tools', id];
    if (id === OWN_SERVER) return [{ path, message: "This id belongs to agentkit's own tools. Choose another." }];
    if (TOOL_ID.test(id)) return [];
    return [
      { path, message: 'Write an id of letters, digits and hyphens, with only single underscores between them.' },
    ];
  });
}

export function ruleProblems(data: unknown, written: unknown): Problem[] {
  return ['allow', 'approve'].flatMap((list) => {
    const rules = valueAt(data, [list]);
    const paths: KeyPath[] = Array.isArray(rules) ? rules.map((_, index) => [list, index]) : [[list]];
    return paths.flatMap((path) => {
      const rule = valueAt(data, path);
      if (typeof rule !== 'string' || isBlank(rule)) return [];
      const message =
        ruleProblem(rule.trim()) ?? (list === 'approve' ? unknownServer(rule.trim(), toolIds(data)) : undefined);
      if (message === undefined) return [];
      if (!hasVariable(valueAt(written, path))) return [{ path, message }];
      return [{ path, message: 'With its variables expanded, this is not a usable rule. Write it out to see why.' }];
    });
  });
}

export function variableProblems(
  uses: readonly VariableUse[],
  data: unknown,
  isExistingPath: (value: string) => boolean,
): Problem[] {
  return uses.flatMap(({ name, path, value }) => {
    if (value === undefined) return [];
    if (LOST_WHEN_BLANK.includes(keyName(path)) && isBlank(valueAt(data, path))) {
      return [
        { path, message: `\${${name}} is empty, which would turn this off. Give it a value, or remove the key.` },
      ];
    }
    const isCommandLine = path[0] === 'tools' && (path[2] === 'command' || path[2] === 'args');
    if (!isCommandLine || isExistingPath(value)) return [];
    const fix = `Move it to the tool's env, as ${name}: "\${${name}}".`;
    return [{ path, message: `\${${name}} would be in a command line, which other users can see. ${fix}` }];
  });
}

function toolIds(data: unknown): string[] {
  const tools = valueAt(data, ['tools']);
  return isMap(tools) ? Object.keys(tools) : [];
}

function unknownServer(rule: string, ids: readonly string[]): string | undefined {
  const named = /^mcp__(.+?)(?:__|\(|$)/.exec(rule)?.[1];
  if (named === undefined) return undefined;
  const [start = '', ...afterWildcard] = named.split('*');
  const isNamed = (id: string): boolean => (afterWildcard.length > 0 ? `${id}__`.startsWith(start) : id === named);
  if ([...ids, OWN_SERVER].some(isNamed)) return undefined;
  const meant = suggest(named, ids);
  const fix = meant ? `Did you mean "${meant}"?` : 'Add the server, or remove the rule.';
  return `There is no server "${named}" under tools, so this rule would gate nothing. ${fix}`;
}
