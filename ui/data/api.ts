import { QueryClient } from '@tanstack/react-query';
import { withToken } from './token.ts';

export const SESSION_KEY = ['session'];

/** The server said no, or could not be reached, in which case `status` is 0. */
export class ApiError extends Error {
  readonly status: number;
  readonly body: unknown | undefined;

  constructor(message: string, status: number, body?: unknown) {
    super(message);
    this.status = status;
    this.body = body;
  }

  /** The same request may work later. */
  get passing(): boolean {
    return this.status === 0 || this.status >= 500;
  }
}

export const queryClient = new QueryClient({
  defaultOptions: {
    // The server is often on this machine, so whether the browser is online says nothing.
    queries: { networkMode: 'always', retry: (failures, error) => failures < 2 && isPassing(error) },
    mutations: { networkMode: 'always' },
  },
});

function isPassing(error: unknown): boolean {
  return error instanceof ApiError && error.passing;
}

export function get<Body>(path: string, query: object = {}, signal?: AbortSignal): Promise<Body> {
  return request(withQuery(path, query), { signal });
}

export function post<Body>(path: string, body: object = {}, init: RequestInit = {}): Promise<Body> {
  return request(path, { method: 'POST', body: JSON.stringify(body), ...init });
}

export async function request<Body>(path: string, init: RequestInit): Promise<Body> {
  return (await send(path, init)).json();
}

/** Throws an ApiError unless the server says yes. A 401 brings up the signed-out page. */
export async function send(path: string, init: RequestInit): Promise<Response> {
  const response = await fetch(path, withToken(init)).catch(() => {
    throw new ApiError('Cannot reach agentkit. Check that it is running, then try again.', 0);
  });
  if (response.ok) return response;
  if (response.status === 401) queryClient.setQueryData(SESSION_KEY, null);
  const body = await response.json().catch(() => ({}));
  throw new ApiError(body.error ?? `The server answered with status ${response.status}.`, response.status, body);
}

/** Leaves out what is undefined or empty. */
export function withQuery(path: string, query: object): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}
