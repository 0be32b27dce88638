import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import type { Agent } from '../../../client/agent/load.ts';
import { readJson } from '../../../client/os/json-file.ts';
import { claudeCommand, claudeEnvironment } from './launch.ts';

const statusSchema = z.object({
  loggedIn: z.boolean(),
  apiProvider: z.string().default('firstParty'),
  apiKeySource: z.string().nullish(),
});

type Status = z.infer<typeof statusSchema>;

export async function billing(agent: Agent): Promise<string> {
  // Throws if it is not installed.
  claudeCommand();
  const env = claudeEnvironment(agent);
  const status = evidentStatus(env) ?? (await askStatus(env));
  if (status.apiProvider !== 'firstParty') return `your ${status.apiProvider} account`;
  if (status.apiKeySource) return `the API key from ${status.apiKeySource}, not a Claude subscription`;
  if (status.loggedIn) return 'your Claude sign-in';
  return 'nobody: Claude Code is not signed in. Run "claude auth login", or set ANTHROPIC_API_KEY';
}

/** Starting the CLI takes as long as all the rest of `check`, so it is asked only when the answer is not plain. */
function evidentStatus(env: Record<string, string>): Status | undefined {
  if (Object.keys(env).some((name) => /^(CLAUDE_CODE_USE_|ANTHROPIC_AUTH_TOKEN)/.test(name))) return undefined;
  if (env.ANTHROPIC_API_KEY) return { loggedIn: true, apiProvider: 'firstParty', apiKeySource: 'ANTHROPIC_API_KEY' };
  const saved = readJson<{ claudeAiOauth?: object }>(
    join(env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'), '.credentials.json'),
  );
  return saved?.claudeAiOauth && { loggedIn: true, apiProvider: 'firstParty' };
}

async function askStatus(env: Record<string, string>): Promise<Status> {
  const [program, ...args] = claudeCommand();
  const { execa } = await import('execa');
  const { stdout } = await execa(program, [...args, '--setting-sources=', 'auth', 'status'], {
    env,
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
    timeout: 10_000,
  });
  return statusSchema.parse(JSON.parse(stdout));
}
