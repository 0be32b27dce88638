import { ApplicationFailure, proxyActivities, workflowInfo } from '@temporalio/workflow';
import type { SuiteActivities, SuiteInput } from '../domain/suite/activities.ts';
import { WORKING } from './activities.ts';

/** An agent's tests: each case is an ordinary run in a copy of its own, and then a verdict on that run. */
export async function testSuite(input: SuiteInput | null): Promise<{ passed: number; total: number }> {
  if (input?.id !== workflowInfo().workflowId) {
    throw ApplicationFailure.nonRetryable('This workflow was not started by agentkit.');
  }
  let next = 0;
  let passed = 0;
  const takeCases = async (): Promise<void> => {
    while (next < input.cases) {
      const index = next++;
      const activities = proxyActivities<SuiteActivities>({ ...WORKING, summary: `Case ${index + 1}` });
      await activities.play(index);
      if ((await activities.judge(index)).pass) passed++;
    }
  };
  await Promise.all(Array.from({ length: input.jobs }, takeCases));
  return { passed, total: input.cases };
}
