import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { AgentView } from '../../domain/agent/presence.ts';
import { get, queryClient } from './api.ts';

/** How often a list of agents, runs or chats is fetched again while it is in view. */
export const REFRESH_MS = 2000;
/** The start of the key of every such list. */
export const AGENTS = 'agents';

/** With no name, the path stands for every agent. */
export function agentPath(name: string | undefined, ...rest: string[]): string {
  return ['/api/agents', ...[name || '-', ...rest].map(encodeURIComponent)].join('/');
}

export function useAgents(): UseQueryResult<AgentView[]> {
  return useQuery({ queryKey: [AGENTS], queryFn: () => get<AgentView[]>('/api/agents'), refetchInterval: REFRESH_MS });
}

export function useAgent(name: string): AgentView | undefined {
  return useAgents().data?.find((agent) => agent.name === name);
}

export function refreshLists(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: [AGENTS] });
}
