import { setTimeout as sleep } from 'node:timers/promises';
import {
  Connection,
  type ConnectionOptions,
  defaultGrpcRetryOptions,
  isGrpcServiceError,
  makeGrpcRetryInterceptor,
  NamespaceNotFoundError,
} from '@temporalio/client';
import type { NativeConnectionOptions } from '@temporalio/worker';
import { causeOf, UserError } from '../../domain/errors.ts';

const RETRY_FOR_MS = 20_000;

export interface Server {
  embedded: boolean;
  namespace: string;
  options: Pick<NativeConnectionOptions, 'tls' | 'apiKey' | 'metadata'> & { address: string };
  /** Set if the server had yet to listen. Resolves once it does. */
  starting?: Promise<void>;
  /** How long it may take to answer at first. */
  patienceMs: number;
  /** What to do when it does not. */
  advice: string;
  leave(): void;
}

/** Makes no call of its own. Calls wait out a restart of the server, and resume soon after it. */
export function openConnection(server: Server): { connection: Connection; disconnect(): Promise<void> } {
  const longestPauseMs = server.embedded ? 100 : 1000;
  const backoff = defaultGrpcRetryOptions({
    initialIntervalMs: () => longestPauseMs / 10,
    maxIntervalMs: () => longestPauseMs,
    maxAttempts: RETRY_FOR_MS / longestPauseMs,
  });
  let closing = false;
  let lastRetryAt = 0;

  const retry = makeGrpcRetryInterceptor({
    retryableDecider: (attempt, status) => !closing && backoff.retryableDecider(attempt, status),
    delayFunction(attempt, status) {
      const delay = backoff.delayFunction(attempt, status);
      lastRetryAt = Math.max(lastRetryAt, performance.now() + delay);
      return delay;
    },
  });
  const channelArgs: ConnectionOptions['channelArgs'] = {
    'grpc.initial_reconnect_backoff_ms': longestPauseMs / 2,
    'grpc.max_reconnect_backoff_ms': longestPauseMs,
    'grpc.enable_http_proxy': server.embedded ? 0 : 1,
  };
  const connection = Connection.lazy({ ...server.options, channelArgs, interceptors: [retry] });

  return {
    connection,
    async disconnect() {
      closing = true;
      // The SDK cannot call off a retry, and one that meets a closed channel throws where nobody can catch it.
      await sleep(Math.max(0, lastRetryAt + 5 - performance.now()));
      await connection.close();
    },
  };
}

export function explainConnectError(error: unknown, { namespace, options, advice }: Server): unknown {
  if (error instanceof NamespaceNotFoundError) {
    return new UserError(
      `Temporal at ${options.address} has no namespace "${namespace}". Create it, or set TEMPORAL_NAMESPACE to one that exists.`,
    );
  }
  const cause = causeOf(error);
  if (!isGrpcServiceError(cause)) return error;
  return new UserError(`Cannot use Temporal at ${options.address}: ${cause.details}\n${advice}`, { cause });
}
