import { type AgentContext, type InitializeRequest, methods, type SessionUpdate } from '@agentclientprotocol/sdk';
import { startedByAgent } from '../owner.ts';

/** The client, as one session sees it. */
export interface Editor {
  client: AgentContext;
  sessionId: string;
  name: string;
  /** Whether its answers count as the owner's. */
  isOwner: boolean;
  showsForms: boolean;
  /** Updates arrive in the order that they are sent, and ahead of any later reply. */
  show(updates: SessionUpdate[]): void;
}

export function editorOf(client: AgentContext, sessionId: string, greeting: InitializeRequest | undefined): Editor {
  const name = greeting?.clientInfo?.name;
  return {
    client,
    sessionId,
    name: `ACP client ${name ?? 'without a name'}`,
    // An agentkit agent that has us as its engine gives that name, and marks our environment too.
    isOwner: greeting !== undefined && name !== 'agentkit' && !startedByAgent(),
    showsForms: Boolean(greeting?.clientCapabilities?.elicitation?.form),
    show(updates) {
      for (const update of updates) client.notify(methods.client.session.update, { sessionId, update }).catch(() => {});
    },
  };
}
