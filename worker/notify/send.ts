import { unescape as decode } from 'node:querystring';
import { proxiedFetch } from '../../client/os/proxied-fetch.ts';
import type { Post } from './services.ts';

const TIMEOUT_MS = 10_000;
const LONGEST_RETRY_AFTER_MS = 24 * 60 * 60 * 1000;

export interface Failure {
  /** Safe to log. It never quotes an error's message or a reply, as either may repeat the URL. */
  reason: string;
  retryAfterMs: number;
}

/** Resolves with what went wrong, if anything did. */
export async function send({ url, body, headers }: Post, token: string | undefined): Promise<Failure | undefined> {
  const target = new URL(url);
  // fetch refuses a URL that holds a user or a password.
  const login = (target.username || target.password) && decode(`${target.username}:${target.password}`);
  Object.assign(target, { username: '', password: '' });
  const authorization = token ? `Bearer ${token}` : login && `Basic ${Buffer.from(login).toString('base64')}`;
  try {
    const response = await proxiedFetch(target, {
      method: 'POST',
      body,
      headers: { 'content-type': 'application/json', ...(authorization && { authorization }), ...headers },
      // A redirect can turn the POST into a GET, whose success would hide that nothing was delivered.
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await response.body?.cancel();
    if (response.ok) return undefined;
    return { reason: `HTTP ${response.status}`, retryAfterMs: retryAfterMs(response.headers.get('retry-after') ?? '') };
  } catch (error) {
    const { name, cause } = error as Error & { cause?: { code?: string } };
    const reason = name === 'TimeoutError' ? `no answer in ${TIMEOUT_MS / 1000} s` : (cause?.code ?? 'no connection');
    return { reason, retryAfterMs: 0 };
  }
}

/** The header gives seconds or a date. */
function retryAfterMs(header: string): number {
  const ms = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000;
  return Math.min(ms || 0, LONGEST_RETRY_AFTER_MS);
}
