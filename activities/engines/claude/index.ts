import { execa } from 'execa';
import * as z from 'zod';
import type { Agent } from '../../../client/agent/load.ts';
import type { Engine } from '../engine.ts';
import { claudeCommand, claudeEnvironment, claudeSecrets } from './launch.ts';
import { ClaudeProcess } from './process.ts';

const statusSchema = z.object({
  loggedIn: z.boolean(),
  apiProvider: z.string().default('firstParty'),
  apiKeySource: z.string().nullish(),
});

export const claude: Engine = {
  ownTools: 'judged',
  keepsBudget: true,
  start: (options) => new ClaudeProcess(options),
  secrets: claudeSecrets,
  command: claudeCommand,
  billing,
};

async function billing(agent: Agent): Promise<string> {
  const [program, ...args] = claudeCommand();
  const { stdout } = await execa(program, [...args, '--setting-sources=', 'auth', 'status'], {
    env: claudeEnvironment(agent),
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
    timeout: 10_000,
  });
  const status = statusSchema.parse(JSON.parse(stdout));
  if (status.apiProvider !== 'firstParty') return `your ${status.apiProvider} account`;
  if (status.apiKeySource) return `the API key from ${status.apiKeySource}, not a Claude subscription`;
  if (status.loggedIn) return 'your Claude sign-in';
  return 'nobody: Claude Code is not signed in. Run "claude auth login", or set ANTHROPIC_API_KEY';
}
