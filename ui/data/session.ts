import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { ApiError, get, post, queryClient, request, SESSION_KEY } from './api.ts';
import { keepToken } from './token.ts';

export interface Session {
  name: string;
}

export interface Health {
  /** Absent on the manager. */
  agent?: string;
}

/** Its data is null when this browser is signed out. */
export function useSession(): UseQueryResult<Session | null> {
  return useQuery({
    queryKey: SESSION_KEY,
    queryFn: () =>
      get<Session>('/api/session').catch((error) => {
        if (error instanceof ApiError && (error.status === 401 || error.status === 403)) return null;
        throw error;
      }),
    staleTime: ({ state }) => (state.data ? Number.POSITIVE_INFINITY : 0),
    refetchInterval: ({ state }) => state.status === 'error' && 2000,
  });
}

export function useHealth(): UseQueryResult<Health> {
  return useQuery({
    queryKey: ['health'],
    queryFn: () => get<Health>('/api/health'),
    staleTime: Number.POSITIVE_INFINITY,
  });
}

export async function signIn(token: string): Promise<void> {
  const session = await post<Session>('/api/session', { token });
  keepToken(token.trim());
  queryClient.setQueryData(SESSION_KEY, session);
}

export async function signOut(): Promise<void> {
  await request('/api/session', { method: 'DELETE' });
  keepToken(undefined);
  sessionStorage.clear();
  location.assign('/');
}
