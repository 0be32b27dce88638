import { randomUUID } from 'node:crypto';
import {
  type AgentApp,
  type AgentContext,
  agent,
  type ContentBlock,
  type InitializeRequest,
  methods,
  PROTOCOL_VERSION,
  RequestError,
  type StopReason,
} from '@agentclientprotocol/sdk';
import { UserError } from '../../domain/errors.ts';
import type { Outcome } from '../../domain/run/events.ts';
import { VERSION } from '../../domain/version.ts';
import type { StdioAgent } from '../stdio-agent.ts';
import { editorOf } from './editor.ts';
import { Session } from './session.ts';

const INVALID_PARAMS = -32602;
const INTERNAL_ERROR = -32603;
const LONGEST_SESSION_ID = 200;
const STOP_REASONS: Record<Outcome, StopReason> = {
  done: 'end_turn',
  partial: 'max_turn_requests',
  failed: 'refusal',
  cancelled: 'cancelled',
};

/** The agent as an editor sees it. A session is a conversation, and a prompt is a run. */
export function acpApp(host: StdioAgent): AgentApp {
  const { name, title } = host.agent.spec;
  const sessions = new Map<string, Session>();
  let greeting: InitializeRequest | undefined;

  const sessionNamed = (id: string, client: AgentContext): Session => {
    if (id.length > LONGEST_SESSION_ID)
      throw new RequestError(INVALID_PARAMS, `A session id has at most ${LONGEST_SESSION_ID} characters.`);
    return sessions.getOrInsertComputed(id, () => new Session(host, editorOf(client, id, greeting)));
  };

  return agent({ name })
    .onRequest(methods.agent.initialize, ({ params }) => {
      greeting = params;
      return {
        protocolVersion: PROTOCOL_VERSION,
        agentCapabilities: { loadSession: true, promptCapabilities: { embeddedContext: true } },
        agentInfo: { name, title, version: VERSION },
        authMethods: [],
      };
    })
    .onRequest(methods.agent.session.new, () => {
      // While the person types. If it fails, the prompt tries again and says why.
      setImmediate(() => host.connected().catch(() => {}));
      return { sessionId: `ak-${randomUUID()}` };
    })
    .onRequest(methods.agent.session.load, ({ params, client }) => {
      sessionNamed(params.sessionId, client).load();
      return {};
    })
    .onRequest(methods.agent.session.prompt, async ({ params, client }) => {
      const input = params.prompt.map(textOf).join('');
      if (!input.trim()) throw new RequestError(INVALID_PARAMS, 'The prompt is blank. Send some text.');
      const { id, status } = await sessionNamed(params.sessionId, client).prompt(input).catch(explain);
      return { stopReason: STOP_REASONS[status], _meta: { agentkit: { run: id, status } } };
    })
    .onNotification(methods.agent.session.cancel, ({ params }) => sessions.get(params.sessionId)?.cancel());
}

function textOf(block: ContentBlock): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return `[${block.name}](${block.uri})`;
  if (block.type === 'resource' && 'text' in block.resource)
    return `\n\n${block.resource.uri}:\n${block.resource.text}\n\n`;
  throw new RequestError(INVALID_PARAMS, `This agent takes only text, so leave out the ${block.type}.`);
}

/** The SDK would send "Internal error", which is all that many editors show. */
function explain(error: unknown): never {
  throw error instanceof UserError ? new RequestError(INTERNAL_ERROR, error.message) : error;
}
