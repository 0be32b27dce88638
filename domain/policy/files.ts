import { escapePath, pathScope } from './path-scope.ts';
import { isHidden, isReadOnly, type Location, locate, MAX_PATH_LENGTH, shortPath } from './places.ts';
import { namesTool, type Rule } from './rule.ts';
import type { Call, ListedRule, Places, Policy, Verdict } from './types.ts';
import { decide, notPermitted, refuse } from './verdict.ts';

export type FileCall = Extract<Call, { path: string }>;
type Access = Pick<FileCall, 'kind' | 'tool'>;

const WRITING_TOOLS = ['Edit', 'Write', 'NotebookEdit'];
const FILE_TOOLS = ['Read', 'Grep', 'Glob', ...WRITING_TOOLS];
const VERBS = { read: 'reading', search: 'searching', write: 'writing' };

export function judgeFile(policy: Policy, call: FileCall): Verdict {
  if (call.path.length > MAX_PATH_LENGTH) return refuse(`A path may have up to ${MAX_PATH_LENGTH} characters.`);
  // An engine that trims " /etc/passwd" would open another file than the one judged here.
  if (call.path !== call.path.trim()) return refuse('A path may not start or end with white space.');

  const location = locate(policy.places, call.path);
  const verdict = judgeLimits(policy, call, location);
  return verdict.kind === 'refuse' ? verdict : (refuseUnpermitted(policy, call, location) ?? verdict);
}

/** What holds even where everything is permitted: hidden paths, the agent's definition and the approve rules. */
export function judgeLimits(policy: Policy, call: FileCall, { spellings }: Location): Verdict {
  if (spellings.some((path) => isHidden(policy.places, path))) return refuseHidden(call.path);
  if (call.kind === 'write' && spellings.some((path) => isReadOnly(policy.places, path))) {
    return refuse(`${call.path} is part of the agent's own definition, which no rule can make writable.`);
  }
  const withAllBelow = call.kind === 'search';
  return decide(rulesFor(policy, call).filter((rule) => spellings.some((path) => rule.gates({ path, withAllBelow }))));
}

export function refuseUnpermitted(policy: Policy, access: Access, { targets }: Location): Verdict | undefined {
  const rules = rulesFor(policy, access).filter(
    (rule) => !isLent(rule, access) || (rule.scope !== undefined && mayBorrow(policy, access.tool)),
  );
  const outside = targets
    .filter((path) => !rules.some((rule) => rule.permits({ path, withAllBelow: access.kind === 'search' })))
    .map((path) => shortPath(policy.places, path));
  if (outside.length === 0) return undefined;

  const tool = { read: 'Read', search: access.tool, write: 'Edit' }[access.kind];
  const rulesToAdd = outside.map((path) => `${tool}(${escapePath(path)})`);
  return notPermitted(`${VERBS[access.kind]} ${outside.join(' and ')}`, rulesToAdd);
}

export function refuseHidden(written: string): Verdict {
  return refuse(`${written} reaches files that are private to agentkit, which no rule can open.`);
}

export function compileFileRules(rules: ListedRule[], places: Places): Policy['fileRules'] {
  return rules
    .filter((rule) => FILE_TOOLS.some((tool) => namesTool(rule, tool)))
    .map((rule) => ({ ...rule, ...pathScope(rule.scope, places) }));
}

export function mayPermitFileTool(policy: Policy, tool: string): boolean {
  return WRITING_TOOLS.includes(tool) && rulesFor(policy, { kind: 'write', tool }).length > 0;
}

export function rulesFor(policy: Policy, { kind, tool }: Access): Policy['fileRules'] {
  const tools = { read: ['Read'], search: [tool, 'Read'], write: [tool, 'Edit', 'Write'] }[kind];
  return policy.fileRules.filter((rule) => tools.some((name) => namesTool(rule, name)));
}

/** A Read rule, as it applies to Grep or Glob. */
function isLent(rule: Rule, { kind, tool }: Access): boolean {
  return kind === 'search' && !namesTool(rule, tool);
}

/** A scoped approve rule does not count as listing the tool: adding one must not allow a search elsewhere. */
function mayBorrow(policy: Policy, tool: string): boolean {
  return policy.rules.some((rule) => namesTool(rule, tool) && (rule.list === 'allow' || rule.scope === undefined));
}
