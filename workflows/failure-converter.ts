import { DefaultFailureConverter } from '@temporalio/common';

/** Moves messages and stacks into a payload, where the codec encrypts them. */
export const failureConverter = new DefaultFailureConverter({ encodeCommonAttributes: true });
