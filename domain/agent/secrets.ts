import { SERVICES } from './notify.ts';
import type { VariableUse } from './variables.ts';

const SECRET_WORD =
  /(token|secret|password|passwd|passphrase|credential|apikey|cookie)s?(_|$)|(^|_)(keys?|o?auth|authorization|bearer|pass|pwd?|pat|creds)(_|$)/;
// A name's last word says what it holds: TOKEN_URL is an address and PROJECT_KEY an identifier.
const PLAIN_ENDING =
  /(^|_)(ids?|name|user|username|email|url|uri|endpoint|host|domain|port|type|mode|method|scheme|scopes?|region|path|file|dir|folder|model|version|sha|commit|cert|enabled|(max|min)_\w*tokens|(project|space|issue|team|board|repo|sort|partition|cache|public)_?keys?)$/;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/**
 * The variables whose values must be masked. Masking a project key or a path in a tool's result would corrupt the
 * agent's work, so plain values are left out.
 */
export function pickSecrets(
  uses: readonly VariableUse[],
  isExistingPath: (value: string) => boolean,
): Record<string, string> {
  return Object.fromEntries(
    uses.flatMap((use) =>
      use.value && !isExistingPath(use.value) && looksSecret(use, use.value.trim()) ? [[use.name, use.value]] : [],
    ),
  );
}

function looksSecret({ name, path, before }: VariableUse, value: string): boolean {
  if (path[0] === 'notify' && SERVICES.some((service) => service === path.at(-1))) return true;
  const introduction = /([\w-]+)(?:=|: ?)$|\b(Bearer) $/.exec(before)?.slice(1).join('') ?? '';
  const isUrlPassword = /:\/\/[^\s/@]*:$/.test(before);
  const isNamedSecret = isUrlPassword || [name, String(path.at(-1)), introduction].some(isSecretName);
  if (/^[a-z][\w+.:-]*:\/\//i.test(value)) return isNamedSecret || hasCredentials(value, name);
  if (isNamedSecret) return true;
  if (/^(~|\.{0,2})\//.test(value) || PLAIN_ENDING.test(snakeCase(name))) return false;
  return hasSecretParameter(value) || value.includes('PRIVATE KEY-----') || (!/\s/.test(value) && looksRandom(value));
}

export function isSecretName(name: string): boolean {
  return SECRET_WORD.test(snakeCase(name)) && !PLAIN_ENDING.test(snakeCase(name));
}

function hasCredentials(url: string, name: string): boolean {
  const user = /:\/\/([^/?#]*)@/.exec(url)?.[1] ?? '';
  if (user.includes(':') || looksRandom(user) || hasSecretParameter(url)) return true;
  // Whoever knows the address of a chat webhook or a hosted MCP server can use it.
  return /hook|mcp/i.test(name + url) && url.split(/[/?&=]/).some(looksRandom);
}

/** As in a query string or a database's connection string. */
function hasSecretParameter(value: string): boolean {
  return [...value.matchAll(/(?:^|[?&;\s])([\w-]+)=[^&;\s]/g)].some(
    ([, key = '']) => key === 'sig' || isSecretName(key),
  );
}

/** Words keep letters, digits and capitals in runs. Generated text switches between them all the time. */
function looksRandom(value: string): boolean {
  const switches = (run: string): number => run.match(/\d(?=\D)|\D(?=\d)|[A-Z](?=[A-Z][a-z])/g)?.length ?? 0;
  return UUID.test(value) || (value.match(/[A-Za-z\d]{16,}/g) ?? []).some((run) => switches(run) >= 3);
}

function snakeCase(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[^A-Za-z]+/g, '_')
    .replace(/_$/, '')
    .toLowerCase();
}
