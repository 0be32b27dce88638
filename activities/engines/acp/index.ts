import { engineEnvironment } from '../../environment.ts';
import { engineCommand } from '../command.ts';
import { DrivenProcess } from '../driven-process.ts';
import type { Engine } from '../engine.ts';
import { presetFor } from './presets.ts';

export function acp(name: string): Engine {
  const preset = presetFor(name);
  const command = (): [string, ...string[]] => {
    const variable = `AGENTKIT_ACP_${name.toUpperCase().replaceAll('-', '_')}`;
    const [program, ...args] = engineCommand(name, variable, `Install ${name}`);
    return [program, ...(args.length > 0 ? args : preset.args)];
  };
  return {
    ownTools: preset.confine ? 'replaced' : 'unchecked',
    keepsBudget: false,
    secrets: (agent) => ({ variables: preset.variables(agent), files: preset.secretFiles?.() ?? [] }),
    start: (options) =>
      new DrivenProcess(options, {
        title: name,
        command: command(),
        env: {
          ...engineEnvironment(preset.variables(options.agent), options.agent.spec.env),
          ...preset.confine?.(options),
        },
        connect: async (child) => (await import('./driver.ts')).openAcpDriver(child, options, preset),
      }),
    // Any other agent might take --version for a reason to start.
    command: preset.args.length > 0 ? () => [command()[0]] : undefined,
    async billing() {
      command();
      return `the account that ${name} uses`;
    },
  };
}
