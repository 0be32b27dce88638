import { closest, distance } from 'fastest-levenshtein';
import { commandScopeProblem, domainScopeProblem, pathScopeProblem } from './scope-problem.ts';
import { matchesWildcard } from './wildcard.ts';

export const BUILT_IN_TOOLS = [
  'Read',
  'Grep',
  'Glob',
  'Edit',
  'Write',
  'NotebookEdit',
  'Bash',
  'WebFetch',
  'WebSearch',
] as const;

/** Claude Code has or had these, so a folder that lists them still loads. The model never gets them. */
const NEVER_OFFERED = `Agent AskUserQuestion BashOutput CronCreate CronDelete CronList EnterPlanMode EnterWorktree
  ExitPlanMode ExitWorktree KillBash KillShell LS LSP ListAgents ListMcpResourcesTool Monitor NotebookRead PowerShell
  ReadMcpResourceTool SendMessage Skill SlashCommand Task TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate
  TodoRead TodoWrite ToolSearch`.split(/\s+/);

const MAX_RULE_LENGTH = 1000;

export type Rule = {
  /** As the owner wrote it. */
  text: string;
  /** A tool's name as the engine spells it, in which `*` is a wildcard. */
  tool: string;
  /** What stands between the brackets. */
  scope: string | undefined;
};

/** Throws if the text has a `ruleProblem`: skipping a bad approve rule would drop a safeguard. */
export function parseRule(text: string): Rule {
  const problem = ruleProblem(text);
  if (problem) throw new Error(problem);
  const { name, scope } = splitRule(text);
  return { text, tool: toolPattern(name), scope: name === 'Bash' && scope === '*' ? undefined : scope };
}

/** What is wrong with a rule and what to write instead, or undefined for a good rule. */
export function ruleProblem(text: string): string | undefined {
  if (text.length > MAX_RULE_LENGTH) return `A rule may have up to ${MAX_RULE_LENGTH} characters. Shorten it with *.`;
  if (/[\u00ad\u200b\u2060]/.test(text)) return `"${text}" has an invisible character in it. Type the rule again.`;
  const { name, scope, after } = splitRule(text);
  if (name === '') return 'A rule starts with the name of a tool. Write one such as Read or Bash(git log:*).';
  if (after === undefined || name.includes(')') || after.startsWith(')')) {
    return `The brackets or quotes in "${text}" are unbalanced. Write Tool or Tool(scope), such as Bash(git log:*).`;
  }
  if (after !== '' || holdsSeveralNames(name)) {
    return `"${text}" holds more than one rule. Write each as its own list item, with any scope in brackets.`;
  }
  return nameProblem(name) ?? (scope === undefined ? undefined : scopeProblem(name, scope));
}

/** False for a rule that loads but has no effect, because the model never gets that tool. */
export function isOffered(ruleText: string): boolean {
  return !NEVER_OFFERED.includes(splitRule(ruleText).name);
}

/** The name under which Claude Code shows a server's tool to the model. */
export function mcpToolName(server: string, tool: string): string {
  return engineSpelling(`mcp__${server}__${tool}`);
}

export function namesTool(rule: Rule, tool: string): boolean {
  return matchesWildcard(rule.tool, engineSpelling(tool));
}

function engineSpelling(name: string): string {
  return name.replace(/[^\w-]/g, '_');
}

function toolPattern(name: string): string {
  if (name === 'MultiEdit') return 'Edit';
  const isWholeServer = name.startsWith('mcp__') && name.split('__').length === 2 && !name.includes('*');
  return (isWholeServer ? `${name}__*` : name).split('*').map(engineSpelling).join('*');
}

/** `after` is what follows the closing bracket, and undefined when there is no such bracket. */
function splitRule(text: string): { name: string; scope?: string; after?: string } {
  const open = text.indexOf('(');
  if (open === -1) return { name: text.trim(), after: '' };

  const name = text.slice(0, open).trim();
  let depth = 0;
  let quote = '';
  for (let index = open; index < text.length; index++) {
    const character = text.charAt(index);
    if (character === '\\' && quote !== "'") index++;
    else if (quote) quote = character === quote ? '' : quote;
    else if (name === 'Bash' && `'"`.includes(character)) quote = character;
    else if (character === '(') depth++;
    else if (character === ')' && --depth === 0) {
      return { name, scope: text.slice(open + 1, index).trim(), after: text.slice(index + 1).trim() };
    }
  }
  return { name };
}

function holdsSeveralNames(name: string): boolean {
  const [first = '', ...others] = name.split(/\s+/);
  // An MCP tool's own name may have spaces in it.
  const isAnotherRule = (word: string): boolean => !first.startsWith('mcp__') || nameProblem(word) === undefined;
  return /[,;|]/.test(name) || others.some(isAnotherRule);
}

function nameProblem(name: string): string | undefined {
  if (name.startsWith('mcp__')) {
    const isComplete = name !== 'mcp__' && !name.startsWith('mcp____') && !name.endsWith('__');
    return isComplete ? undefined : `"${name}" is incomplete. Write mcp__<server>__<tool>, or mcp__<server>__*.`;
  }
  const known = [...BUILT_IN_TOOLS, 'MultiEdit', ...NEVER_OFFERED];
  const mayMatchMcp = name.includes('*') && 'mcp__'.startsWith(name.slice(0, name.indexOf('*')));
  if (mayMatchMcp || known.some((tool) => matchesWildcard(name, tool))) return undefined;

  const lowerCased = known.map((tool) => tool.toLowerCase());
  const nearest = closest(name.toLowerCase(), lowerCased);
  return distance(name.toLowerCase(), nearest) <= 2
    ? `There is no tool "${name}". Write ${known[lowerCased.indexOf(nearest)]}.`
    : `There is no tool "${name}". Write mcp__<server>__<tool>, or one of ${BUILT_IN_TOOLS.join(', ')}.`;
}

function scopeProblem(name: string, scope: string): string | undefined {
  if (NEVER_OFFERED.includes(name)) return undefined;
  if (name === 'WebSearch' || name.startsWith('mcp__') || name.includes('*')) {
    return `${name} takes no scope. Write ${name} without the brackets.`;
  }
  if (scope === '' || scope === ':*') return `The scope of ${name} is empty. Fill it in, or write ${name} alone.`;
  if (name === 'Bash') return commandScopeProblem(scope);
  return name === 'WebFetch' ? domainScopeProblem(scope) : pathScopeProblem(scope);
}
