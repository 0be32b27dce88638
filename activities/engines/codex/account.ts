import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { parse } from 'smol-toml';
import type { Agent } from '../../../client/agent/load.ts';
import { usersSettings } from '../private-home.ts';

export const SIGN_IN = 'run "codex login", or set CODEX_API_KEY and restart the agent';

/** These say where requests go and who pays. Dropping them would send an agent's data to another company. */
const PROVIDER_KEYS = ['model_provider', 'model_providers', 'openai_base_url', 'chatgpt_base_url', 'model'];
const VARIABLES = ['OPENAI_\\w+', 'CODEX_API_KEY', 'CODEX_CA_CERTIFICATE'];

interface ProviderSettings {
  model?: string;
  model_provider?: string;
  model_providers?: Record<string, { env_key?: string; env_http_headers?: Record<string, string> }>;
  openai_base_url?: string;
}

export function signInFile(agent: Agent): string {
  return join(usersHome(agent), 'auth.json');
}

export function usersConfigFile(agent: Agent): string {
  return join(usersHome(agent), 'config.toml');
}

/** All that is taken from the user's config.toml. Their model counts only with a provider of their own. */
export function providerSettings(agent: Agent): ProviderSettings {
  const { model, ...settings }: ProviderSettings = usersSettings(usersConfigFile(agent), parse, PROVIDER_KEYS);
  return settings.model_provider ? { ...settings, model } : settings;
}

export function vendorVariables(agent: Agent): RegExp {
  const { model_provider = '', model_providers } = providerSettings(agent);
  const { env_key = '', env_http_headers = {} } = model_providers?.[model_provider] ?? {};
  const named = [env_key, ...Object.values(env_http_headers)].filter((name) => /^\w+$/.test(name));
  return new RegExp(`^(${[...VARIABLES, ...named].join('|')})$`);
}

/** The variable whose key stands in for a sign-in with OpenAI, if any. */
export function keyVariable(agent: Agent): string | undefined {
  if ((providerSettings(agent).model_provider ?? 'openai') !== 'openai') return undefined;
  const candidates = existsSync(signInFile(agent)) ? ['CODEX_API_KEY'] : ['CODEX_API_KEY', 'OPENAI_API_KEY'];
  return candidates.find((name) => agent.spec.env[name] ?? process.env[name]);
}

function usersHome({ spec }: Agent): string {
  return resolve(spec.env.CODEX_HOME || process.env.CODEX_HOME || join(homedir(), '.codex'));
}
