import { WorkflowExecutionAlreadyStartedError, WorkflowNotFoundError } from '@temporalio/client';

/** For `.catch`: lets one kind of error pass, and throws any other. */
export function unless(expected: abstract new (...args: never[]) => Error): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof expected)) throw error;
  };
}

export const unlessGone = unless(WorkflowNotFoundError);
export const unlessStarted = unless(WorkflowExecutionAlreadyStartedError);
