import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { ReportingAgent } from '../../domain/report/record.ts';
import { AGENTS, REFRESH_MS } from '../data/agents.ts';
import { get } from '../data/api.ts';

export const CONNECT_PATH = '/api/agentkit/connect';

export function reportingPath(key: string): string {
  return `/api/agentkit/agents/${encodeURIComponent(key)}`;
}

export function useReportingAgent(key: string): UseQueryResult<ReportingAgent> {
  return useQuery({
    queryKey: [AGENTS, key, 'reported'],
    queryFn: () => get<ReportingAgent>(reportingPath(key)),
    refetchInterval: REFRESH_MS,
  });
}

/** Only decides what is offered. The server has its own check. */
export function isOnOwnMachine(): boolean {
  return location.protocol === 'http:' && /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);
}
