import {
  type ApprovalHandler,
  Connection,
  MspError,
  MuseClient,
  readSessionDurability,
  type Session,
  type SpawnedMspConnection,
} from '@muse-code/sdk';
import type { GuardedProcess } from '../../../client/os/guarded-process.ts';
import { VERSION } from '../../../domain/version.ts';
import type { Driver } from '../driven-process.ts';
import type { EngineOptions } from '../engine.ts';
import { EngineError } from '../failure.ts';
import { isGatewayTool, MuseDriver } from './session.ts';

/** The SDK's own `spawn` would start a process that outlives us, so its client is put on our process's streams. */
export async function openMuseDriver(child: GuardedProcess, options: EngineOptions, signIn: string): Promise<Driver> {
  const connection = new Connection({
    incoming: child.stdout.setEncoding('utf8'),
    write: async (chunk) => void child.stdin.write(chunk),
  });
  const greeting = await connection.request('initialize', {
    clientInfo: { name: 'agentkit', version: VERSION },
    capabilities: { requestedCapabilities: ['sessionMcp'] },
  });
  connection.notify('initialized');
  if (!greeting.grantedCapabilities.includes('sessionMcp'))
    throw new EngineError('refused', 'This version takes no MCP servers from a client. Update it.');
  // The client needs the host only to see what it was granted.
  const host = { initializeResult: greeting } as unknown as SpawnedMspConnection;
  const client = new MuseClient(connection, { durability: readSessionDurability(greeting), host });
  return new MuseDriver(await openSession(client, options), options, signIn);
}

async function openSession(client: MuseClient, options: EngineOptions): Promise<Session> {
  const { agent, gateway, systemPrompt, resume } = options;
  const headers = { Authorization: `Bearer ${gateway.token}` };
  const mcpServers = Object.fromEntries(
    Object.entries(gateway.urls).map(([id, url]) => [
      id,
      { transport: 'streamableHttp', mode: 'required', url, headers } as const,
    ]),
  );
  const settings = {
    modelId: agent.spec.model,
    // Left out, the user's default would apply, which may never ask.
    permissionProfile: ':read-only',
    config: { developerPrompt: systemPrompt, mcpServers },
  };
  const onApproval = approving(options);
  if (resume) {
    return client.resumeSession({ ...settings, sessionId: resume, excludeItems: true, onApproval }).catch((error) => {
      throw error instanceof MspError ? new EngineError('session-lost', error.message) : error;
    });
  }
  const session = await client.startSession({
    ...settings,
    workspaceRoot: agent.workdir,
    approvalMode: 'promptUnmatched',
  });
  session.onApproval(onApproval);
  return session;
}

/** The gateway judges its own tools. Nothing else may run. */
function approving({ gateway }: EngineOptions): ApprovalHandler {
  return async ({ toolName, availableChoices }) => {
    const wanted = isGatewayTool(toolName, gateway) ? ['approved'] : ['denied', 'abort'];
    const [choice] = wanted.flatMap((decision) => availableChoices.filter((offered) => offered.decision === decision));
    if (!choice) throw new Error(`There is no way to answer for ${toolName}.`);
    return { choiceId: choice.choiceId };
  };
}
