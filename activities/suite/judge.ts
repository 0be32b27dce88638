import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Agent } from '../../client/agent/load.ts';
import type { Lock } from '../../client/os/lock.ts';
import { messageOf } from '../../domain/errors.ts';
import { parseRule } from '../../domain/policy/rule.ts';
import type { Run, RunEvent } from '../../domain/run/events.ts';
import type { CaseVerdict } from '../../domain/suite/activities.ts';
import { callsOf } from '../../domain/suite/calls.ts';
import type { TestCase } from '../../domain/suite/cases.ts';
import { failedChecks, hasChecks } from '../../domain/suite/checks.ts';
import type { CaseResult } from '../../domain/suite/results.ts';
import { clip } from '../../domain/text.ts';
import { ASK_JUDGE_AGAIN, JUDGE_PROMPT, judgeMessage } from '../prompts/judge.ts';
import { type Opinion, secondOpinion } from '../second-opinion.ts';
import { openWorkbench } from '../workbench.ts';
import { changedFiles } from './changes.ts';

const KEPT_OF_AN_OUTPUT = 2000;

export interface PlayedCase {
  agent: Agent;
  testCase: TestCase;
  run: Run;
  events: readonly RunEvent[];
  stampsBefore: Record<string, string>;
}

/** A model is asked only about a run that has not failed and whose checks hold. Throws when `signal` aborts. */
export async function judgeCase(played: PlayedCase, lock: Lock, signal: AbortSignal): Promise<CaseResult> {
  const { agent, testCase, run } = played;
  const { name, input, expect, checks } = testCase;
  const { result, status, costUsd, ms, reason } = run;
  const calls = callsOf(played.events).map((call) => ({ ...call, output: clip(call.output, KEPT_OF_AN_OUTPUT) }));
  const files = await changedFiles(agent, played.stampsBefore);
  const seen = { name, input, expect, result, status, costUsd, ms, files, calls };
  const failed = (why: string): CaseResult => ({ ...seen, pass: false, why });

  if (status === 'failed' || status === 'cancelled') return failed(`The run failed, so it was not judged. ${reason}`);
  const broken = failedChecks(checks, calls, (path) => existsSync(resolve(agent.workdir, path)));
  if (broken.length > 0) return failed(broken.join(' '));
  const unknown = await unknownTools(agent, checks.notCalled, lock);
  if (unknown.length > 0) return failed(`checks.notCalled: ${unknown.join(' ')} Correct it in tests.yaml.`);
  // Only an expectation can say that falling short of the goal is right.
  if (!expect && status === 'partial') return failed(`The run is only partly done. ${reason}`);
  if (!expect && hasChecks(checks)) return { ...seen, pass: true, why: 'Every check holds.' };

  const opinions = await askJudge(agent, judgeMessage(agent.spec.goal, seen, reason), lock, signal);
  const costs = [costUsd, ...opinions.map(({ usage }) => usage.costUsd)].filter((cost) => cost !== null);
  return { ...seen, ...verdictOf(opinions.at(-1)), costUsd: costs.length ? costs.reduce((a, b) => a + b) : null };
}

/** A misspelt tool is never called, so its check would hold whatever the agent did. */
async function unknownTools(agent: Agent, checks: { tool: string }[], lock: Lock): Promise<string[]> {
  const names = checks
    .map(({ tool }) => parseRule(tool).tool)
    .filter((tool) => /^mcp__(?!agentkit__)[^*]+$/.test(tool));
  if (names.length === 0) return [];
  const bench = await openWorkbench(agent, lock);
  try {
    return (await Promise.all(names.map((name) => bench.toolbox.find(name).then(() => [], messageOf)))).flat();
  } finally {
    await bench.close();
  }
}

async function askJudge(agent: Agent, message: string, lock: Lock, signal: AbortSignal): Promise<Opinion[]> {
  // An empty workdir, so that the engine picks up no file of instructions that the run has written.
  const bench = await openWorkbench({ ...agent, workdir: join(agent.stateFolder, 'judge') }, lock);
  const question = { system: JUDGE_PROMPT, message, again: ASK_JUDGE_AGAIN };
  const patience = AbortSignal.any([signal, AbortSignal.timeout(agent.spec.limits.stepIdle)]);
  const opinions: Opinion[] = [];
  try {
    signal.throwIfAborted();
    for await (const opinion of secondOpinion(bench.engines, question, patience)) opinions.push(bench.mask(opinion));
  } finally {
    await bench.close();
  }
  signal.throwIfAborted();
  return opinions;
}

function verdictOf(opinion: Opinion | undefined): CaseVerdict {
  if (typeof opinion?.pass !== 'boolean') return { pass: false, why: `The judge gave no verdict. ${opinion?.reasons}` };
  return { pass: opinion.pass, why: opinion.reasons || 'The judge gave no reason.' };
}
