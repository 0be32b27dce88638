import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type Agent, loadAgent } from '../../client/agent/load.ts';
import { readText } from '../../client/agent/read-text.ts';
import { SPEC_NAMES } from '../../client/agent/spec-file.ts';
import { isMap } from '../../domain/agent/data.ts';
import { TASK_MESSAGE } from '../../domain/builder/messages.ts';
import { messageOf, UserError } from '../../domain/errors.ts';
import { NOTHING_USED } from '../../domain/run/usage.ts';
import type { CheckVerdict } from '../../domain/run/verdict.ts';
import { parseCases, TESTS_FILE, type TestCase } from '../../domain/suite/cases.ts';
import type { TurnResult } from '../engines/engine.ts';
import { engineFor } from '../engines/index.ts';
import type { RunContext } from '../run-context.ts';

export const ANALYSIS_FILE = 'analysis.json';
const FEWEST_TESTS = 3;
const MOST_TESTS = 8;

/** Whether a built agent loads is ours to find out, and not the model's to say. */
export function checkStepOfBuild({ bench, journal }: RunContext): TurnResult {
  const verdict = inspectBuild(bench.agent.workdir, { firstDraft: journal.events[0].messageId === TASK_MESSAGE });
  return { text: JSON.stringify(verdict), usage: NOTHING_USED };
}

/** Only a first draft must be complete: after that, what it holds is the owner's choice. */
function inspectBuild(folder: string, { firstDraft }: { firstDraft: boolean }): CheckVerdict {
  const isAskedFor = (file: string): boolean => firstDraft || existsSync(join(folder, file));
  const checks = [
    () => loadBuilt(folder),
    () => isAskedFor(ANALYSIS_FILE) && readAnalysis(folder),
    () => {
      const count = isAskedFor(TESTS_FILE) ? readCases(folder).length : 0;
      if (firstDraft && (count < FEWEST_TESTS || count > MOST_TESTS))
        throw new UserError(`${TESTS_FILE} must have ${FEWEST_TESTS} to ${MOST_TESTS} cases, and has ${count}.`);
    },
  ];
  const problems = checks.flatMap((check) => attempt<unknown>(folder, check).problem ?? []);
  return { done: problems.length === 0, remaining: problems.join('\n') };
}

/** What `read` gives, or else what is wrong, with paths from the agent's folder. */
export function attempt<T>(folder: string, read: () => T): { value?: T; problem?: string } {
  try {
    return { value: read() };
  } catch (error) {
    return { problem: messageOf(error).replaceAll(`${folder}/`, '') };
  }
}

export function insist<T>(folder: string, read: () => T): T {
  const { value, problem } = attempt(folder, read);
  if (problem !== undefined) throw new UserError(problem);
  return value as T;
}

export function loadBuilt(folder: string): Agent {
  if (!SPEC_NAMES.some((name) => existsSync(join(folder, name)))) throw new UserError('There is no agent.yaml yet.');
  const agent = loadAgent(folder);
  checkFitsFolder(agent);
  return agent;
}

export function checkFitsFolder(agent: Pick<Agent, 'spec' | 'file' | 'folder'>): void {
  const name = basename(agent.folder);
  if (agent.spec.name !== name) throw new UserError(`${agent.file}: name: It must stay "${name}", like its folder.`);
  engineFor(agent);
}

export function readCases(folder: string): TestCase[] {
  const servers = attempt(folder, () => Object.keys(loadAgent(folder).spec.tools)).value;
  return parseCases(textOf(folder, TESTS_FILE), TESTS_FILE, servers);
}

export function readAnalysis(folder: string): Record<string, unknown> {
  const text = textOf(folder, ANALYSIS_FILE);
  const { value, problem } = attempt(folder, (): unknown => JSON.parse(text));
  if (!isMap(value)) throw new UserError(`${ANALYSIS_FILE} must hold one JSON object. ${problem ?? ''}`.trim());
  // The original agentkit keeps all but the tools one level down.
  const { analysis, ...rest } = value;
  return isMap(analysis) ? { ...analysis, ...rest } : value;
}

function textOf(folder: string, file: string): string {
  const source = readText(join(folder, file));
  if ('problem' in source) throw new UserError(`${file} ${source.problem}`);
  return source.text;
}
