import type { Dispatcher, RequestInit, Response } from 'undici';

let dispatcher: Dispatcher | undefined;

/** Follows HTTPS_PROXY, HTTP_PROXY and NO_PROXY. Node's own fetch can too, but only for all requests or none. */
export async function proxiedFetch(url: string | URL, init: RequestInit = {}): Promise<Response> {
  // Loaded late, since most agents never need it.
  const { default: undici } = await import('undici');
  dispatcher ??= new undici.EnvHttpProxyAgent();
  return undici.fetch(url, { ...init, dispatcher });
}
