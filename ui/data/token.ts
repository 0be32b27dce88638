// Unlike a cookie, this storage is not shared with other ports of the same host.
const KEY = 'agentkit.token';

export function keepToken(token: string | undefined): void {
  if (token) localStorage.setItem(KEY, token);
  else localStorage.removeItem(KEY);
}

/** The sign-in link leads here with a token in the address, where it must not stay. */
export function takeTokenFromAddress(): string | null {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (token) history.replaceState(null, '', location.pathname + location.search);
  return token;
}

export function withToken(init: RequestInit): RequestInit {
  const headers = new Headers(init.headers);
  const token = localStorage.getItem(KEY);
  if (token) headers.set('Authorization', `Bearer ${token}`);
  return { ...init, headers };
}
