import { A2A_VERSION_HEADER, AgentCard } from '@a2a-js/sdk';
import type { Request } from 'express';
import type { AgentSpec } from '../../domain/agent/spec.ts';

/** Anyone who can reach the port may read this. Its address is the one that the reader used. */
export function agentCard({ name, title, description, goal, engine }: AgentSpec, request: Request): AgentCard {
  const scheme = request.get('x-forwarded-proto') === 'https' ? 'https' : 'http';
  const url = `${scheme}://${request.get('host')}/a2a`;
  // Cards of that time gave all three numbers.
  const oldVersion = request.get(A2A_VERSION_HEADER)?.startsWith('1.') ? '0.3' : '0.3.0';
  return AgentCard.fromJSON({
    name: title,
    description: description || goal,
    version: '1.0.0',
    supportedInterfaces: ['1.0', oldVersion].map((protocolVersion) => ({
      url,
      protocolBinding: 'JSONRPC',
      protocolVersion,
    })),
    capabilities: { streaming: true, pushNotifications: false },
    securitySchemes: {
      bearer: { httpAuthSecurityScheme: { scheme: 'bearer', description: 'A token from "agentkit token create".' } },
    },
    securityRequirements: [{ schemes: { bearer: { list: [] } } }],
    defaultInputModes: ['text/plain'],
    defaultOutputModes: ['text/plain'],
    skills: [{ id: name, name: title, description: goal, tags: [engine] }],
  });
}
