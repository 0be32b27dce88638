import { A2A_VERSION_HEADER } from '@a2a-js/sdk';
import { LegacyJsonRpcTransportHandler } from '@a2a-js/sdk/compat/v0_3/server';
import { A2A_ERROR_CODE, VersionNotSupportedError } from '@a2a-js/sdk/errors';
import { JsonRpcTransportHandler, ServerCallContext } from '@a2a-js/sdk/server';
import { agentCardHandler } from '@a2a-js/sdk/server/express';
import { type ErrorRequestHandler, type Request, type RequestHandler, type Response, Router } from 'express';
import type { Agent } from '../../client/agent/load.ts';
import type { Runs } from '../../client/runs/runs.ts';
import type { Log } from '../../worker/log.ts';
import { allow, callerOf, identityOf } from '../access.ts';
import { jsonBody } from '../body.ts';
import { explain } from '../errors.ts';
import { streamEvents, whileConnected } from '../event-stream.ts';
import { agentCard } from './agent-card.ts';
import { requestHandler } from './handler.ts';
import { inFullForm } from './short-form.ts';
import { Tasks } from './tasks.ts';

const CARD_PATHS = ['/.well-known/agent-card.json', '/.well-known/agent.json'];

export interface A2aOptions {
  agent(): Agent;
  runs: Runs;
  log: Log;
}

/** A2A's JSON-RPC binding, in versions 1.0 and 0.3. Nothing here answers a card. */
export function a2aRoutes({ agent, runs, log }: A2aOptions): Router {
  const card = async (request: Request) => agentCard(agent().spec, request);
  const serveCard: RequestHandler = (request, response, next) =>
    agentCardHandler({ agentCardProvider: () => card(request), legacyCompat: { enabled: true }, cache: { maxAge: 0 } })(
      request,
      response,
      next,
    );

  // Not the SDK's Express handler: its streams have no keep-alive, and do not end when the caller goes.
  const serveCall: RequestHandler = async (request, response) => {
    const version = request.get(A2A_VERSION_HEADER) || '0.3';
    const asker = { name: identityOf(response).name, caller: callerOf(response), connected: whileConnected(response) };
    const handler = requestHandler(new Tasks(runs, asker), () => card(request), log);
    const context = new ServerCallContext({ requestedVersion: version });
    if (/^0\.3(\.\d+)?$/.test(version)) {
      const answer = await new LegacyJsonRpcTransportHandler(handler).handle(inFullForm(request.body), context);
      await send(answer, request, response, LegacyJsonRpcTransportHandler.mapToLegacyJSONRPCError);
    } else if (/^1\.0(\.\d+)?$/.test(version)) {
      const answer = await new JsonRpcTransportHandler(handler).handle(request.body, context);
      await send(answer, request, response, JsonRpcTransportHandler.mapToJSONRPCError);
    } else {
      const error = new VersionNotSupportedError(
        `This agent speaks A2A 1.0 and 0.3. Set ${A2A_VERSION_HEADER} to one.`,
      );
      response.json(failure(request, JsonRpcTransportHandler.mapToJSONRPCError(error)));
    }
  };

  return Router()
    .use(CARD_PATHS, serveCard)
    .post('/a2a', allow('owner', 'caller'), jsonBody, serveCall, refuseUnreadableBody);
}

async function send(
  answer: object | AsyncGenerator<object>,
  request: Request,
  response: Response,
  asJsonRpc: (error: unknown) => object,
): Promise<void> {
  if (!(Symbol.asyncIterator in answer)) return void response.json(answer);
  await streamEvents(response, async function* () {
    try {
      for await (const data of answer) yield { data };
    } catch (error) {
      yield { data: failure(request, asJsonRpc(error)) };
    }
  });
}

const refuseUnreadableBody: ErrorRequestHandler = (error, request, response, next) => {
  if (!String(error.type).startsWith('entity.')) return next(error);
  const code = error.type === 'entity.parse.failed' ? A2A_ERROR_CODE.PARSE_ERROR : A2A_ERROR_CODE.INVALID_REQUEST;
  response.json(failure(request, { code, message: explain(error)[1] }));
};

function failure(request: Request, error: object): object {
  return { jsonrpc: '2.0', id: request.body?.id ?? null, error };
}
