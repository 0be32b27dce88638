import { randomBytes } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { reachOfCases } from '../../activities/builder/case-reach.ts';
import { scriptsOf } from '../../activities/builder/reach.ts';
import { refuseUnseen } from '../../activities/builder/review.ts';
import { engineFor } from '../../activities/engines/index.ts';
import { takeSnapshot } from '../../activities/suite/copy.ts';
import type { SuitePlan, SuiteStore } from '../../activities/suite/store.ts';
import { type Agent, loadAgent, requireVariables } from '../../client/agent/load.ts';
import { readText } from '../../client/agent/read-text.ts';
import { definitionDigest } from '../../client/agent/shipped-files.ts';
import { problemsError } from '../../domain/agent/problems.ts';
import { hasCode, messageOf, UserError } from '../../domain/errors.ts';
import { parseCases, TESTS_FILE, type TestCase } from '../../domain/suite/cases.ts';

/** A test uses none of these, so it needs none of their variables. */
const UNUSED_KEYS = /^(triggers|notify|report|interfaces)\b/;

/** Reads the agent and its cases as they are saved now. Throws a UserError if they could not be run. */
export function readPlan(reference: string): SuitePlan {
  const texts: SuitePlan['texts'] = {};
  const agent = loadTestable(reference, (path) => {
    const source = readText(path);
    if ('text' in source) texts[path] = source.text;
    return source;
  });
  refuseUnseen(agent);
  const file = join(agent.folder, TESTS_FILE);
  const source = readText(file);
  if ('problem' in source) throw new UserError(`${file} ${source.problem}`);
  const cases = parseCases(source.text, file, Object.keys(agent.spec.tools));
  // These very cases, which its build session may have written a moment ago.
  refuseUnseen(agent, () => reachOfCases(agent, cases));
  if (engineFor(agent).ownTools === 'unchecked') requirePermits(agent, file, cases);
  return {
    name: `${agent.spec.name}-test-${randomBytes(4).toString('hex')}`,
    digest: definitionDigest(agent.folder),
    specFile: agent.file,
    texts,
    cases,
  };
}

/** The plan is written last, so a suite that has one has its snapshot too. */
export async function beginSuite(reference: string, store: SuiteStore, signal: AbortSignal): Promise<SuitePlan> {
  const plan = readPlan(reference);
  await takeSnapshot(plannedAgent(plan), store, signal).catch(async (error) => {
    await rm(store.copies, { recursive: true, force: true });
    throw hasCode(error, 'EACCES', 'ENOENT', 'ENOSPC')
      ? new UserError(`Cannot copy the agent's folder: ${messageOf(error)}. Mend that, and run the tests again.`)
      : error;
  });
  // Its build session may have written a script while the copy was being made.
  refuseUnseen(plannedAgent(plan), scriptsOf);
  store.write('plan', plan);
  return plan;
}

/** The agent as it was when the suite began, whatever has been saved since. */
export function plannedAgent({ specFile, texts }: SuitePlan): Agent {
  return loadTestable(specFile, (path) => (texts[path] === undefined ? readText(path) : { text: texts[path] }));
}

function requirePermits({ spec }: Agent, file: string, cases: TestCase[]): void {
  const message = `${spec.engine} acts with tools of its own, which a test cannot hold back. To let them really run, add permit: "*" to this case.`;
  const problems = cases.filter(({ permit }) => !permit.includes('*')).map(({ line }) => ({ line, key: '', message }));
  if (problems.length > 0) throw problemsError(file, problems);
}

function loadTestable(reference: string, read: typeof readText): Agent {
  const agent = loadAgent(reference, process.env, read);
  requireVariables({ ...agent, unset: agent.unset.filter(({ key }) => !UNUSED_KEYS.test(key)) });
  engineFor(agent);
  return agent;
}
