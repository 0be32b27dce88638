import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { BuildView } from '../../domain/builder/view.ts';
import { AGENTS, REFRESH_MS } from '../data/agents.ts';
import { get, post } from '../data/api.ts';

export const ENGINES: Record<string, string> = {
  claude: 'Claude Code',
  codex: 'Codex',
  muse: 'Muse Code',
  'acp:opencode': 'opencode',
};

export function builderPath(name: string, ...rest: string[]): string {
  return ['/api/builder', ...[name, ...rest].map(encodeURIComponent)].join('/');
}

export function useBuilds(): UseQueryResult<BuildView[]> {
  return useQuery({
    queryKey: [AGENTS, '-', 'built'],
    queryFn: () => get<BuildView[]>('/api/builder'),
    refetchInterval: REFRESH_MS,
  });
}

export function useBuild(name: string): UseQueryResult<BuildView> {
  return useQuery({
    queryKey: [AGENTS, name, 'built'],
    queryFn: () => get<BuildView>(builderPath(name)),
    refetchInterval: REFRESH_MS / 2,
  });
}

/** With no text it only opens a session. */
export function tellSession(name: string, text = '', init?: RequestInit): Promise<BuildView> {
  return post(builderPath(name, 'change'), { text }, init);
}
