import { Command, InvalidArgumentError, Option } from 'commander';
import { VERSION } from '../domain/version.ts';

const AGENT = ['[agent]', "the agent's folder or its agent.yaml", '.'] as const;

/** The command line's shape. Each command's code loads only when it runs, which keeps `--help` and `check` quick. */
export function program(): Command {
  const root = new Command('agentkit')
    .description('Runs a folder as an AI agent that does one job unattended.')
    .version(VERSION)
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, 'agentkit:')) });

  root
    .command('init')
    .description('write a starter agent')
    .argument('<folder>', 'where to write it')
    .option('-n, --name <name>', "the agent's name (default: from the folder's)")
    .action(lazily(() => import('./commands/init.ts'), 'init'));

  root
    .command('check')
    .description('validate an agent, and say what it may do and who pays')
    .argument(...AGENT)
    .action(lazily(() => import('./commands/check.ts'), 'check'));

  root
    .command('run')
    .description('run an agent until it is stopped, or for one input')
    .argument(...AGENT)
    .addOption(
      new Option('-p, --port <port>', 'the HTTP port; 0 picks a free one')
        .argParser(wholeNumber(0, 65_535))
        .conflicts('once'),
    )
    .option('--once <input>', 'do one run and print its result; - reads the input from stdin')
    .option('--json', 'print events or log lines as JSON, one a line')
    .action(async (agent, options) => {
      if (options.once === undefined) await (await import('./commands/run.ts')).run(agent, options);
      else await (await import('./commands/once.ts')).once(agent, options);
    });

  addRunsCommands(root.command('runs').description("list, show, cancel and retry an agent's runs"));
  addTokenCommands(root.command('token').description('create, list and revoke tokens for the HTTP API'));
  return root;
}

function addRunsCommands(runs: Command): void {
  const reading = () => import('./commands/runs.ts');
  const acting = () => import('./commands/once.ts');
  const aboutRun = (name: string): Command =>
    runs
      .command(name)
      .argument('<id>', "the run's id")
      .argument(...AGENT);
  runs
    .command('list', { isDefault: true })
    .description('list the newest runs')
    .argument(...AGENT)
    .option('--limit <count>', 'how many', wholeNumber(1, 100_000), 20)
    .option('--json', 'print JSON')
    .action(lazily(reading, 'list'));
  aboutRun('show')
    .description('show what happened in a run')
    .option('--json', "print the run's log")
    .action(lazily(reading, 'show'));
  aboutRun('cancel').description('stop a run').action(lazily(acting, 'cancel'));
  aboutRun('retry')
    .description('run the same input again, and print the result')
    .option('--json', 'print events as JSON, one a line')
    .action(lazily(acting, 'retry'));
}

function addTokenCommands(token: Command): void {
  const tokens = () => import('./commands/token.ts');
  token
    .command('create')
    .description('print a new token, this once')
    .argument('<name>', 'who or what will use it')
    .addOption(new Option('--role <role>', 'what it may do').choices(['owner', 'caller', 'reporter']).default('caller'))
    .action(lazily(tokens, 'create'));
  token.command('list').description('list the tokens').action(lazily(tokens, 'list'));
  token.command('revoke').description('end a token at once').argument('<name>').action(lazily(tokens, 'revoke'));
}

function lazily<Name extends string, Args extends unknown[]>(
  load: () => Promise<Record<NoInfer<Name>, (...args: Args) => void | Promise<void>>>,
  name: Name,
): (...args: Args) => Promise<void> {
  return async (...args) => (await load())[name](...args);
}

function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}
