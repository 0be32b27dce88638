import { existsSync } from 'node:fs';
import type { Agent } from '../../../client/agent/load.ts';
import { engineCommand } from '../command.ts';
import { DrivenProcess } from '../driven-process.ts';
import type { Engine } from '../engine.ts';
import { keyVariable, providerSettings, SIGN_IN, signInFile, usersConfigFile, vendorVariables } from './account.ts';
import { prepareHome } from './home.ts';

export const codex: Engine = {
  ownTools: 'replaced',
  keepsBudget: false,
  secrets: (agent) => ({ variables: vendorVariables(agent), files: [signInFile(agent), usersConfigFile(agent)] }),
  start: (options) =>
    new DrivenProcess(options, {
      title: 'Codex',
      command: [...codexCommand(), 'app-server'],
      env: prepareHome(options.agent),
      connect: async (child) => (await import('./driver.ts')).CodexDriver.open(child, options),
    }),
  command: codexCommand,
  billing,
};

function codexCommand(): [string, ...string[]] {
  return engineCommand('codex', 'AGENTKIT_CODEX_BIN', 'Install Codex');
}

async function billing(agent: Agent): Promise<string> {
  codexCommand();
  const key = keyVariable(agent);
  if (key) return `the API key from ${key}, not a ChatGPT plan`;
  const provider = providerSettings(agent).model_provider ?? 'openai';
  if (provider !== 'openai') return `your account with the Codex provider "${provider}"`;
  return existsSync(signInFile(agent))
    ? 'your Codex sign-in'
    : `nobody: Codex has no sign-in file. To mend that, ${SIGN_IN}`;
}
