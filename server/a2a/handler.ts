import type { AgentCard, StreamResponse } from '@a2a-js/sdk';
import {
  A2A_ERROR_CODE,
  A2AError,
  JsonRpcTransportError,
  PushNotificationNotSupportedError,
  RequestMalformedError,
  UnsupportedOperationError,
} from '@a2a-js/sdk/errors';
import type { A2ARequestHandler } from '@a2a-js/sdk/server';
import { BacklogFullError, messageOf, UserError } from '../../domain/errors.ts';
import type { Log } from '../../worker/log.ts';
import { explain } from '../errors.ts';
import type { Tasks } from './tasks.ts';

/** JSON-RPC leaves this code to servers, and A2A has none for "busy". */
const BACKLOG_FULL = -32000;

/** Not the SDK's DefaultRequestHandler, whose tasks live in one process's memory. */
export function requestHandler(tasks: Tasks, getAgentCard: () => Promise<AgentCard>, log: Log): A2ARequestHandler {
  const refuse = (error: unknown): never => {
    if (error instanceof A2AError) throw error;
    if (error instanceof BacklogFullError) throw coded(BACKLOG_FULL, error.message);
    if (error instanceof UserError) throw new RequestMalformedError(error.message);
    if (!tasks.asker.connected.aborted) log.warn(`An A2A call failed: ${messageOf(error)}`);
    throw coded(A2A_ERROR_CODE.INTERNAL_ERROR, explain(error as Error)[1]);
  };
  async function* streamed(events: AsyncGenerator<StreamResponse>): AsyncGenerator<StreamResponse, void> {
    try {
      yield* events;
    } catch (error) {
      refuse(error);
    }
  }
  const noPush = (): Promise<never> => Promise.reject(new PushNotificationNotSupportedError());
  return {
    getAgentCard,
    sendMessage: (request) => tasks.send(request).catch(refuse),
    sendMessageStream: (request) => streamed(tasks.sendAndFollow(request)),
    resubscribe: ({ id }) => streamed(tasks.subscribe(id)),
    getTask: ({ id, historyLength }) => tasks.get(id, historyLength).catch(refuse),
    listTasks: (request) => tasks.list(request).catch(refuse),
    cancelTask: ({ id }) => tasks.cancel(id).catch(refuse),
    getAuthenticatedExtendedAgentCard: () =>
      Promise.reject(new UnsupportedOperationError('This agent has only its public card.')),
    createTaskPushNotificationConfig: noPush,
    getTaskPushNotificationConfig: noPush,
    listTaskPushNotificationConfigs: noPush,
    deleteTaskPushNotificationConfig: noPush,
  };
}

function coded(code: number, message: string): A2AError {
  return new JsonRpcTransportError({ jsonrpc: '2.0', id: null, error: { code, message } });
}
