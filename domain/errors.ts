/** A problem that the user can fix. Its message names the cause and the next step, and is shown without a stack. */
export class UserError extends Error {
  override readonly name: string = 'UserError';
}

export class NotFoundError extends UserError {}

/** The request is sound, but does not fit what has already happened. */
export class ConflictError extends UserError {}

export class TooLargeError extends UserError {}

export class BacklogFullError extends UserError {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** `fetch` says only "fetch failed", and Temporal's client is as vague. Both keep the reason in `cause`. */
export function causeOf(error: unknown): unknown {
  return error instanceof Error && error.cause ? error.cause : error;
}

export function isDiskFull(error: unknown): boolean {
  return hasCode(error, 'ENOSPC', 'EDQUOT');
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return typeof error === 'object' && error !== null && 'code' in error && codes.includes(String(error.code));
}
