import { basename } from 'node:path';
import { Command, Option } from 'commander';
import { packagedAgent } from '../client/packaged.ts';
import { PLATFORMS } from '../domain/platforms.ts';
import { VERSION } from '../domain/version.ts';
import { AGENT, collect, lazily, wholeNumber } from './arguments.ts';
import { addInboxCommands } from './inbox-commands.ts';
import { addServiceCommands } from './service-commands.ts';

const WAIT = ['--wait', 'wait for answers from "agentkit inbox" even when there is no one else to ask'] as const;

/** The command line's shape. Each command's code loads only when it runs, which keeps `--help` and `check` quick. */
export function program(): Command {
  const root = new Command('agentkit')
    .description('Runs a folder as an AI agent that does one job unattended.')
    .version(VERSION)
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, 'agentkit:')) });

  if (packagedAgent()) fitToExecutable(root);
  else addMakingCommands(root);

  root
    .command('build')
    .description('describe a job, and have an agent built for it')
    .argument('[text]', 'the job or, with --resume, what should change; - reads it from stdin')
    .option('-n, --name <name>', "the agent's name (default: from the job's first words)")
    .option('--engine <engine>', 'what the agent runs on (default: claude)')
    .option('--model <model>', 'the model that does the building')
    .option('-a, --attach <file>', 'a file for the builder to read; may be repeated', collect)
    .addOption(
      new Option('-r, --resume <name>', "go on with a built agent's session").conflicts([
        'name',
        'engine',
        'model',
        'attach',
      ]),
    )
    .action(lazily(() => import('./commands/build.ts'), 'build'));

  root
    .command('check')
    .description('validate an agent, and say what it may do and who pays')
    .argument(...AGENT)
    .action(lazily(() => import('./commands/check.ts'), 'check'));

  root
    .command('doctor')
    .description('try the engine, its sign-in, the tool servers, the ports and Temporal, and say how to fix each')
    .argument(...AGENT)
    .option('-p, --port <port>', 'the HTTP port, if you run the agent with --port', wholeNumber(0, 65_535))
    .option('--json', 'print the findings as JSON, one a line')
    .action(lazily(() => import('./commands/doctor.ts'), 'doctor'));

  root
    .command('run', { isDefault: packagedAgent() !== undefined })
    .description('run an agent until it is stopped, or for one input')
    .argument(...AGENT)
    .addOption(
      new Option('-p, --port <port>', 'the HTTP port; 0 picks a free one')
        .argParser(wholeNumber(0, 65_535))
        .conflicts('once'),
    )
    .addOption(new Option('--host <host>', "the address to listen on, in place of agent.yaml's").conflicts('once'))
    .option('--once <input>', 'do one run and print its result; - reads the input from stdin')
    .option(...WAIT)
    .option('--json', 'print events or log lines as JSON, one a line')
    .action(async (agent, options) => {
      if (options.once === undefined) await (await import('./commands/run.ts')).run(agent, options);
      else await (await import('./commands/once.ts')).once(agent, options);
    });

  root
    .command('test')
    .description("run the cases in an agent's tests.yaml, in a throwaway copy")
    .argument(...AGENT)
    .option('-j, --jobs <count>', 'how many cases run side by side (default: 4)', wholeNumber(1, 32))
    .option('--junit <file>', 'also write the results as JUnit XML')
    .option('--json', 'print the results as JSON')
    .action(lazily(() => import('./commands/test.ts'), 'test'));

  root
    .command('acp')
    .description('let an editor drive an agent, over the Agent Client Protocol on stdio')
    .argument(...AGENT)
    .action(lazily(() => import('./commands/acp.ts'), 'acp'));

  root
    .command('mcp')
    .description('offer an agent as a tool, over MCP on stdio')
    .argument(...AGENT)
    .action(lazily(() => import('./commands/mcp.ts'), 'mcp'));

  root
    .command('serve')
    .description('serve the pages for all your agents, and run those given')
    .argument('[agent...]', 'the folders of agents to run in this process')
    .addOption(
      new Option('-p, --port <port>', "the manager's port; 0 picks a free one")
        .argParser(wholeNumber(0, 65_535))
        .env('AGENTMGR_PORT')
        .default(4717),
    )
    .option('--host <host>', 'the address to listen on', '127.0.0.1')
    .option('--remote', 'also serve HTTPS, for phones and for agents that report in')
    .option('--remote-port <port>', 'its port', wholeNumber(0, 65_535), 4718)
    .option('--remote-host <host>', 'its address', '0.0.0.0')
    .option('--cert <file>', 'your own certificate for it, in place of a self-signed one')
    .option('--key <file>', "that certificate's key")
    .option('--json', 'print log lines as JSON, one a line')
    .action(lazily(() => import('./commands/serve.ts'), 'serve'));

  for (const [name, description] of [
    ['pause', 'let an agent take no more steps; its inputs queue up'],
    ['resume', 'let it go on'],
  ] as const) {
    root
      .command(name)
      .description(description)
      .argument('[agent]', "the agent's name, folder or agent.yaml (default: this folder)")
      .option('--all', 'every agent that has run from this home')
      .action(lazily(() => import('./commands/pause.ts'), name));
  }

  addRunsCommands(root.command('runs').description("list, show, cancel and retry an agent's runs"));
  addInboxCommands(root.command('inbox').description('list, show and answer the cards of all your agents'));
  addTokenCommands(root.command('token').description('create, list and revoke tokens for the HTTP API'));
  addServiceCommands(root);
  return root;
}

function addMakingCommands(root: Command): void {
  root
    .command('init')
    .description('write a starter agent')
    .argument('<folder>', 'where to write it')
    .option('-n, --name <name>', "the agent's name (default: from the folder's)")
    .action(lazily(() => import('./commands/init.ts'), 'init'));

  root
    .command('package')
    .description('make one executable file that runs an agent with no Node or agentkit installed')
    .argument(...AGENT)
    .addOption(new Option('--platform <platform>', 'where it will run (default: here)').choices(PLATFORMS))
    .option('-o, --out <folder>', "where to write it (default: the agent's dist/)")
    .action(lazily(() => import('./commands/package.ts'), 'packageAgent'));
}

function fitToExecutable(root: Command): void {
  root.name(basename(process.env.AGENTKIT_EXECUTABLE ?? 'agentkit')).description('Runs the agent that it holds.');
  // The files are put in place before any command is read, so this one has only to say so.
  root
    .command('roll-back')
    .description("put this build's files in place of a newer build's; runs and memory stay")
    .action(() => console.log("This build's files are in place."));
  root
    .command('smoke-test', { hidden: true })
    .option('--temporal')
    .action(lazily(() => import('./executable/self-test.ts'), 'selfTest'));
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
    .option(...WAIT)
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
