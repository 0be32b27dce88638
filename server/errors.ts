import type { ErrorRequestHandler, Request, RequestHandler } from 'express';
import { AlreadySettledError } from '../client/cards/cards.ts';
import {
  BacklogFullError,
  ConflictError,
  isDiskFull,
  messageOf,
  NotFoundError,
  TooLargeError,
  UserError,
} from '../domain/errors.ts';
import type { Log } from '../worker/log.ts';

export class HttpError extends UserError {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const noSuchRoute: RequestHandler = (request) => {
  throw new NotFoundError(`There is no route ${request.method} ${request.path}. See docs/api.md.`);
};

export function errorsAsJson(log: Log): ErrorRequestHandler {
  return (error, request, response, _next) => {
    if (response.headersSent || request.socket.destroyed) return void response.end();
    const { status, ...body } = failureOf(error, request, log);
    if (status === 429) response.set('Retry-After', '60');
    response.status(status).json(body);
  };
}

/** What the caller is told. A fault of ours goes to the log instead. */
export function failureOf(error: Error, request: Request, log: Log): { status: number; error: string; card?: object } {
  const [status, message] = explain(error);
  if (status >= 500) log.warn(`${request.method} ${request.path} failed: ${messageOf(error)}`);
  return { status, error: message, card: error instanceof AlreadySettledError ? error.card : undefined };
}

export function explain(
  error: Error & { status?: number; type?: string; limit?: number; code?: unknown },
): [number, string] {
  if (error.type === 'entity.parse.failed') return [400, `The body must be a JSON object: ${error.message}`];
  if (error.type === 'entity.too.large')
    return [413, `The body is over the limit of ${Math.round((error.limit ?? 0) / 1024 ** 2)} MB.`];
  if (error.type === 'charset.unsupported') return [415, `The body has an ${error.message}. Send it as UTF-8.`];
  if (error.type === 'encoding.unsupported') return [415, `The body has an ${error.message}. Use gzip, deflate or br.`];
  if (error.status === 400 && /^(Z_|ERR__ERROR_)/.test(String(error.code)))
    return [400, `The body is not compressed as its Content-Encoding says (${error.message}). Correct that header.`];
  if (error instanceof NotFoundError) return [404, error.message];
  if (error instanceof ConflictError) return [409, error.message];
  if (error instanceof BacklogFullError) return [429, error.message];
  if (error instanceof TooLargeError) return [413, error.message];
  if (isDiskFull(error)) return [507, "The agent's disk is full. Free some space there, and send this again."];
  if (error instanceof UserError || (error.status ?? 500) < 500) return [error.status ?? 400, error.message];
  return [500, "Something went wrong here. The agent's log says what."];
}
