import { mkdirSync } from 'node:fs';
import { OWN_SERVER, OWNER_CARD_TOOL } from '../../activities/cards/owner-card.ts';
import { ToolServer } from '../../activities/gateway/tool-server.ts';
import type { Agent } from '../../client/agent/load.ts';
import { suggest } from '../../domain/agent/suggest.ts';
import { hasVariable } from '../../domain/agent/variables.ts';
import { BUILT_IN_TOOLS, isOffered, mcpToolName, namesTool, parseRule, type Rule } from '../../domain/policy/rule.ts';
import { plural } from '../../domain/text.ts';
import { examine, type Finding, lacksVariable } from './finding.ts';

/** The full names of each server's tools, or undefined if they could not be listed. */
type Listed = Map<string, string[] | undefined>;

/** Starts or reaches each tool server, lists its tools, and holds the rules against them. It calls no tool. */
export async function toolFindings(agent: Agent): Promise<Finding[]> {
  const listed: Listed = new Map([[OWN_SERVER, [mcpToolName(OWN_SERVER, OWNER_CARD_TOOL.name)]]]);
  const servers = Object.entries(agent.spec.tools).map(async ([id, spec]): Promise<Finding> => {
    const subject = `tools.${id}`;
    listed.set(id, undefined);
    if (agent.unset.some(({ key }) => key === 'workdir' || key.startsWith(`${subject}.`)))
      return lacksVariable(subject);
    return examine(subject, async () => {
      mkdirSync(agent.workdir, { recursive: true });
      const server = new ToolServer(id, { spec, agent });
      const tools = await server.tools().finally(() => server.close());
      listed.set(
        id,
        tools.map(({ name }) => mcpToolName(id, name)),
      );
      return plural(tools.length, 'tool');
    });
  });
  return [
    ...(await Promise.all(servers)),
    ...idleRules(agent, 'approve', listed),
    ...idleRules(agent, 'allow', listed),
  ];
}

/** An idle allow rule leaves a tool refused. An idle approve rule can leave one unguarded. */
function idleRules({ spec }: Agent, list: 'allow' | 'approve', listed: Listed): Finding[] {
  const rules = spec[list].filter((text) => isOffered(text) && !hasVariable(text)).map(parseRule);
  return rules.flatMap((rule): Finding[] => {
    const servers = [...listed].filter(([id]) => mayName(rule, id)).map(([, tools]) => tools);
    if (servers.includes(undefined)) return [];
    const tools = servers.flatMap((names) => names ?? []);
    if ([...BUILT_IN_TOOLS, ...tools].some((tool) => namesTool(rule, tool))) return [];
    const detail = `${rule.text} matches no tool, so it ${list === 'approve' ? 'gates' : 'allows'} nothing. ${fixFor(rule, tools)}`;
    return [{ subject: list, verdict: list === 'approve' ? 'failed' : 'warning', detail }];
  });
}

function mayName({ tool }: Rule, server: string): boolean {
  const [start = ''] = tool.split('*');
  const prefix = mcpToolName(server, '');
  return start.startsWith(prefix) || (tool.includes('*') && prefix.startsWith(start));
}

function fixFor(rule: Rule, tools: string[]): string {
  // Without the part that they all share, which would make any two names look alike.
  const short = (name: string): string => name.replace(/^mcp__.+?__/, '');
  const meant = suggest(short(rule.tool), tools.map(short));
  if (meant) return `Did you mean ${tools.find((tool) => short(tool) === meant)}?`;
  return tools.length > 0 ? `Remove it, or write one of: ${tools.join(', ')}.` : 'Remove it, or correct its server.';
}
