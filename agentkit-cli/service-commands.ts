import { resolve } from 'node:path';
import type { Command, Option } from 'commander';
import { UserError } from '../domain/errors.ts';
import { AGENT, lazily } from './arguments.ts';

const MANAGER = ['--manager', 'the manager, as "agentkit serve" runs it'] as const;
const INSTALLED = ['[agent]', "the agent's name, folder or agent.yaml", AGENT[2]] as const;

/** Call it once `run` and `serve` have their options, since `install` takes them and passes them on. */
export function addServiceCommands(root: Command): void {
  const service = root.command('service').description('keep an agent or the manager running in the background');
  const optionsOf = (name: string): readonly Option[] =>
    root.commands.find((command) => command.name() === name)?.options ?? [];
  const commands = () => import('./commands/service.ts');

  const install = service
    .command('install')
    .description('start it now, at each login and after a crash')
    .argument('[agent...]', "the agent's folder; with --manager, those to run in its process")
    .option(...MANAGER)
    .action(async (agents: string[], { manager }: { manager?: boolean }) => {
      const given = optionsOf('serve').filter(
        (option) => install.getOptionValueSource(option.attributeName()) === 'cli',
      );
      const stray = given.find(({ long }) => !optionsOf('run').some((option) => option.long === long));
      if (stray && !manager)
        throw new UserError(`${stray.long} is an option of the manager. Add --manager, or leave it out.`);
      const options = given.flatMap((option) => wordsOf(option, install.getOptionValue(option.attributeName())));
      await (await commands()).install(manager || agents.length > 0 ? agents : [AGENT[2]], { manager, options });
    });
  // Without their defaults, which are not an agent's.
  for (const { flags, description, parseArg } of optionsOf('serve')) {
    install.addOption(Object.assign(install.createOption(flags, description), { parseArg }));
  }

  for (const [name, description] of [
    ['status', 'say whether it is installed and running'],
    ['uninstall', 'stop it and remove the service; its runs and memory stay'],
  ] as const) {
    service
      .command(name)
      .description(description)
      .argument(...INSTALLED)
      .option(...MANAGER)
      .action(lazily(commands, name));
  }

  // The first is what the system starts, and the second is how `install` looks around in the same surroundings.
  const hidden = (name: string): Command => service.command(name, { hidden: true }).argument('<settings>');
  hidden('supervise').action(lazily(() => import('./service/supervise.ts'), 'supervise'));
  hidden('inspect').action(lazily(() => import('./service/trial.ts'), 'inspect'));
}

function wordsOf({ long = '', flags }: Option, value: unknown): string[] {
  if (typeof value === 'boolean') return [long];
  return [`${long}=${flags.endsWith('<file>') ? resolve(String(value)) : value}`];
}
