import type { AgentSpec } from '../../domain/agent/spec.ts';
import { BUILT_IN_TOOLS, isOffered, parseRule } from '../../domain/policy/rule.ts';
import { isMcpTool } from '../../domain/run/ledger.ts';
import { SERVED_BUILT_INS } from '../gateway/built-ins/index.ts';
import type { Engine } from './engine.ts';

/** Each reason why the engine cannot keep to this definition, with the way out. */
export function objections(engine: Engine, spec: AgentSpec): string[] {
  const byTools = { judged: () => [], replaced: missingTools, unchecked: uncheckedTools }[engine.ownTools](spec);
  if (engine.keepsBudget || spec.loop.budgetUsd === undefined) return byTools;
  return [
    ...byTools,
    'loop.budgetUsd: this engine cannot be stopped at a cost. Remove it; limits.dailyTokens and limits.dailyRuns can cap its use instead.',
  ];
}

/** What an owner might take to be in force, and is not. */
export function engineWarnings(engine: Engine, spec: AgentSpec): string[] {
  const warnings = [
    engine.ownTools === 'unchecked' &&
      `${spec.engine} acts with tools of its own, which reach all that your account can and leave no entry in the run's log.`,
    !engine.keepsBudget &&
      !Number.isFinite(spec.limits.dailyTokens) &&
      `limits.dailyUsd counts only the costs that an engine reports, and ${spec.engine} may report none. Set limits.dailyTokens.`,
  ];
  return warnings.filter((warning) => warning !== false);
}

function missingTools({ allow, approve }: AgentSpec): string[] {
  const missing: string[] = BUILT_IN_TOOLS.filter((tool) => !SERVED_BUILT_INS.has(tool));
  return [...allow, ...approve]
    .filter((rule) => missing.includes(parseRule(rule).tool))
    .map(
      (rule) =>
        `${rule}: this engine has no such tool that the policy could judge. Remove the rule, and add an MCP server for the job under tools.`,
    );
}

function uncheckedTools({ allow, approve }: AgentSpec): string[] {
  const ungated = approve
    .filter((rule) => isOffered(rule) && !isMcpTool(rule))
    .map(
      (rule) =>
        `${rule}: this engine can act without asking, so only MCP tools can wait for approval. Remove the rule, or choose another engine.`,
    );
  if (allow.includes('*')) return ungated;
  return [
    'allow: this engine\'s own tools cannot be switched off, so nothing can be refused. To trust it with all that your account can do, write allow: "*". Otherwise choose another engine.',
    ...ungated,
  ];
}
