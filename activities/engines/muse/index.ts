import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from '../../../client/agent/load.ts';
import { engineEnvironment, userFolder } from '../../environment.ts';
import { engineCommand } from '../command.ts';
import { DrivenProcess } from '../driven-process.ts';
import type { Engine, EngineOptions } from '../engine.ts';
import { privateHome, shareSignIn } from '../private-home.ts';

const VENDOR_VARIABLES = /^META_API_KEY$/;
const SIGN_IN = 'sign in to Muse Code, or set META_API_KEY and restart the agent';

export const muse: Engine = {
  ownTools: 'replaced',
  keepsBudget: false,
  secrets: () => ({ variables: VENDOR_VARIABLES, files: [signInFile()] }),
  start: (options) =>
    new DrivenProcess(options, {
      title: 'Muse Code',
      command: [...museCommand(), ...museArguments(options)],
      env: prepareHome(options.agent),
      connect: async (child) => (await import('./driver.ts')).openMuseDriver(child, options, SIGN_IN),
    }),
  command: museCommand,
  async billing({ spec }) {
    museCommand();
    if (spec.env.META_API_KEY ?? process.env.META_API_KEY) return 'the API key from META_API_KEY';
    return existsSync(signInFile()) ? 'your Muse Code sign-in' : `nobody. To mend that, ${SIGN_IN}`;
  },
};

function museCommand(): [string, ...string[]] {
  return engineCommand('muse', 'AGENTKIT_MUSE_BIN', 'Install Muse Code');
}

function museArguments({ gateway }: EngineOptions): string[] {
  return [
    'serve',
    '--disable-shell',
    '--disable-write',
    '--disable-request-user-input',
    ...['-c', `run.toolset=${JSON.stringify(Object.keys(gateway.urls).map((id) => `mcp__${id}__*`))}`],
    ...['-c', 'context.foreign_personal_rules=false'],
  ];
}

function prepareHome(agent: Agent): Record<string, string> {
  const home = privateHome(agent);
  shareSignIn(signInFile(), join(home, 'config/muse/auth.json'));
  return {
    ...engineEnvironment(VENDOR_VARIABLES, agent.spec.env),
    XDG_CONFIG_HOME: join(home, 'config'),
    XDG_DATA_HOME: join(home, 'data'),
  };
}

function signInFile(): string {
  return join(userFolder('CONFIG'), 'muse/auth.json');
}
