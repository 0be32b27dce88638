import { messageOf } from '../errors.ts';
import { compileFileRules, judgeFile, mayPermitFileTool } from './files.ts';
import { resolvePlaces } from './places.ts';
import { BUILT_IN_TOOLS, isOffered, namesTool, parseRule } from './rule.ts';
import { judgeShell } from './shell/judge-shell.ts';
import type { Call, ListedRule, Policy, PolicyOptions, Verdict } from './types.ts';
import { decide, notPermitted, refuse } from './verdict.ts';
import { judgeFetch } from './web.ts';

export type { Call, Policy, PolicyOptions, Verdict } from './types.ts';

/** Throws if a rule has a `ruleProblem`. */
export function createPolicy({ allow, approve, ...folders }: PolicyOptions): Policy {
  const places = resolvePlaces(folders);
  const rules = [...listRules('allow', allow), ...listRules('approve', approve)];
  return { places, rules, fileRules: compileFileRules(rules, places) };
}

/** `mayChange` is true in the act step alone. Never throws: any error refuses. */
export function judge(policy: Policy, call: Call, { mayChange }: { mayChange: boolean }): Verdict {
  try {
    const verdict = judgeByRules(policy, call);
    if (mayChange) return verdict;
    if (changesThings(call)) {
      const onlyAct = `${call.tool} can change things, so only the act step may use it.`;
      return refuse(verdict.kind === 'refuse' ? `${onlyAct} ${verdict.reason}` : onlyAct);
    }
    return verdict.kind === 'ask'
      ? refuse(`This ${call.tool} call needs the owner's approval, so only the act step may make it.`)
      : verdict;
  } catch (error) {
    return refuse(`This call is refused because it could not be checked: ${messageOf(error)}`);
  }
}

/** Whether any call of this tool could be allowed or approved. If not, the model need not hear of it. */
export function mayPermit(policy: Policy, tool: string): boolean {
  if (!tool.startsWith('mcp__') && !BUILT_IN_TOOLS.some((builtIn) => builtIn === tool)) return false;
  return policy.rules.some((rule) => namesTool(rule, tool)) || mayPermitFileTool(policy, tool);
}

export function changesThings(call: Call): boolean {
  return call.kind === 'write' || call.kind === 'shell' || (call.kind === 'mcp' && !call.readOnly);
}

function listRules(list: ListedRule['list'], texts: string[]): ListedRule[] {
  return texts.filter(isOffered).map((text) => ({ ...parseRule(text), list }));
}

function judgeByRules(policy: Policy, call: Call): Verdict {
  switch (call.kind) {
    case 'read':
    case 'search':
    case 'write':
      return judgeFile(policy, call);
    case 'shell':
      return judgeShell(policy, call);
    case 'fetch':
      return judgeFetch(policy, call.url);
    case 'web-search':
      return judgeByName(policy, 'WebSearch');
    case 'mcp':
      return judgeByName(policy, call.tool);
    case 'other':
      return refuse(`${call.tool} is not available to this agent.`);
  }
}

function judgeByName(policy: Policy, tool: string): Verdict {
  const rules = policy.rules.filter((rule) => namesTool(rule, tool));
  return rules.length > 0 ? decide(rules) : notPermitted(tool, [tool]);
}
