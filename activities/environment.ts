import { homedir } from 'node:os';
import { join } from 'node:path';

const BASICS = /^(PATH|HOME|USER|LOGNAME|SHELL|TMPDIR|TZ|LANG|LC_\w+|XDG_\w+)$/;
/** The variables that configure agentkit itself. */
export const OWN_VARIABLES = /^(AGENTKIT|AGENTMGR|TEMPORAL)_/;
const NETWORK = /^((HTTPS?|ALL|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/i;

/** What any program needs to run and to reach the network, plus the variables that `also` matches. Nothing else. */
export function baseEnvironment(also?: RegExp): Record<string, string> {
  return Object.fromEntries(
    Object.entries(process.env).flatMap(([name, value]) =>
      value !== undefined && (BASICS.test(name) || NETWORK.test(name) || also?.test(name)) ? [[name, value]] : [],
    ),
  );
}

/** The base, the vendor's variables and the agent's `env`. */
export function engineEnvironment(vendor: RegExp, own: Record<string, string>): Record<string, string> {
  const env = { ...baseEnvironment(vendor), ...own };
  // The gateway is on loopback, and its token must not travel through a proxy.
  const noProxy = [env.NO_PROXY ?? env.no_proxy, '127.0.0.1'].filter(Boolean).join(',');
  return { ...env, NO_PROXY: noProxy, no_proxy: noProxy };
}

export function userFolder(kind: 'CONFIG' | 'DATA' | 'CACHE'): string {
  const usual = { CONFIG: '.config', DATA: '.local/share', CACHE: '.cache' }[kind];
  return process.env[`XDG_${kind}_HOME`] || join(homedir(), usual);
}
