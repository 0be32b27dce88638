import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { delimiter, isAbsolute, resolve } from 'node:path';
import { VENDOR_VARIABLES as OF_CLAUDE } from '../../activities/engines/claude/launch.ts';
import { engineNamed } from '../../activities/engines/index.ts';
import { baseEnvironment, OWN_VARIABLES } from '../../activities/environment.ts';
import { type Agent, variablesNamedIn } from '../../client/agent/load.ts';
import { ownCommand } from '../own-command.ts';

/** What a service runs. It holds secrets, so it lies in the home's private folder and the system's file only names it. */
export interface Settings {
  /** After `agentkit`. */
  args: string[];
  /** The agents' files. */
  agents: string[];
  folder: string;
  log: string;
  variables: Record<string, string>;
}

/** The system or an executable sets these afresh at each start. */
const OF_THIS_START =
  /^(HOME|USER|LOGNAME|SHELL|TMPDIR|XDG_(RUNTIME_DIR|SESSION_\w+|SEAT\w*|VTNR|\w*DESKTOP)|AGENTKIT_(EXECUTABLE|PACKAGED_AGENT))$/;

/** An upgrade may remove this Node ($0), and a global agentkit ($1) with it. Those on the PATH then take their place. */
const OR_SUCCESSORS =
  'if [ ! -f "$1" ]; then shift; exec agentkit "$@"; elif [ -x "$0" ]; then exec "$0" "$@"; else exec node "$@"; fi';

/** The variables of this terminal that agentkit, these agents or their engines read. */
export function variablesToKeep(agents: Agent[], { manager }: { manager?: boolean }): Record<string, string> {
  const ofEngines = agents.map((agent) => baseEnvironment(engineNamed(agent.spec.engine).secrets?.(agent).variables));
  // The manager builds agents and runs them, on Claude Code unless another engine is chosen.
  if (manager) ofEngines.push(baseEnvironment(OF_CLAUDE));
  const read = Object.entries(Object.assign(baseEnvironment(OWN_VARIABLES), ...ofEngines) as Record<string, string>);
  const named = agents.flatMap(({ file }) => variablesNamedIn(file));
  return Object.fromEntries([
    ...named.flatMap((name) => (process.env[name] === undefined ? [] : [[name, process.env[name]]])),
    ...read.filter(([name]) => !OF_THIS_START.test(name)).map(([name, value]) => [name, anchored(name, value)]),
  ]);
}

/** The login shell's variables, and over them the kept ones. Both PATHs count. */
export function environmentOf({ variables }: Settings): NodeJS.ProcessEnv {
  const folders = [variables.PATH, process.env.PATH].flatMap((path) => path?.split(delimiter) ?? []);
  return { ...process.env, ...variables, PATH: [...new Set(folders.filter(isAbsolute))].join(delimiter) };
}

/** Runs `agentkit service <command> <settings>` through the user's login shell. */
export function throughLoginShell(command: string, settingsFile: string): [string, ...string[]] {
  // An executable needs this one before it can read anything.
  const { AGENTKIT_HOME: home } = process.env;
  const unpacking = home ? ['/bin/sh', '-c', 'AGENTKIT_HOME=$0 exec "$@"', resolve(home)] : [];
  const words = [...unpacking, ...lastingCommand(), 'service', command, settingsFile];
  // Quotes and backslashes stand outside the quotes, which is the one way that fish reads as sh does.
  const line = words.map((word) => `'${word.replace(/['\\]/g, "'\\$&'")}'`).join(' ');
  return [process.env.SHELL || userInfo().shell || '/bin/sh', '-l', '-c', `exec ${line}`];
}

function lastingCommand(): string[] {
  return process.env.AGENTKIT_EXECUTABLE ? ownCommand() : ['/bin/sh', '-c', OR_SUCCESSORS, ...ownCommand()];
}

/** The service starts in another folder than this one. */
function anchored(name: string, value: string): string {
  const isPath = /_(HOME|PATH|FILE|DIR|CERTS)$/.test(name) || (value.includes('/') && existsSync(value));
  return value && isPath && name !== 'PATH' ? resolve(value) : value;
}
