import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { parseAgentFile, type UnsetVariable } from '../../domain/agent/parse.ts';
import { problemsError } from '../../domain/agent/problems.ts';
import type { AgentSpec } from '../../domain/agent/spec.ts';
import { UserError } from '../../domain/errors.ts';
import type { TestCase } from '../../domain/suite/cases.ts';
import { definitionFiles } from './definition-files.ts';
import { readText } from './read-text.ts';
import { findSpecFile } from './spec-file.ts';
import { stateFolderOf } from './state-folder.ts';

/** All paths are absolute. Expanded variables are in here, so never store or log it. */
export interface Agent {
  spec: AgentSpec;
  file: string;
  /** The text that `spec` was read from. The file may have changed since. */
  source: string;
  /** A real path, so that an agent has one identity however it is reached. */
  folder: string;
  /** Not created by loading. */
  workdir: string;
  stateFolder: string;
  /** The text, whether it was inline or in a file. */
  instructions: string;
  /** What the agent may never write, including files that would take effect if they were created. */
  definitionFiles: string[];
  /** One folder for each watch trigger, in their order. */
  watched: string[];
  /** While there are any, the spec holds stand-ins for their values and must not be run. */
  unset: UnsetVariable[];
  /** Variable name to value. */
  secrets: Record<string, string>;
  /** Set in a throwaway copy that plays one case. `hidden` holds what is private to the original and to the suite. */
  underTest?: TestCase & { hidden: string[] };
}

/** Loads an agent from its folder or its spec file. Throws a UserError with every problem. */
export function loadAgent(reference: string, env: NodeJS.ProcessEnv = process.env, read = readText): Agent {
  const file = findSpecFile(reference);
  const folder = dirname(file);
  const locate = (path: string): string =>
    /^~(\/|$)/.test(path) ? join(env.HOME || homedir(), path.slice(1)) : resolve(folder, path);

  const source = read(file);
  if ('problem' in source) throw new UserError(`${file} ${source.problem}`);
  const { spec, instructions, instructionsFile, unset, secrets } = parseAgentFile(file, source.text, {
    env,
    isExistingPath: (value) => isAbsolute(value) && existsSync(value),
    readInstructions: (name) => read(locate(name)),
  });

  return {
    spec,
    file,
    source: source.text,
    folder,
    workdir: locate(spec.workdir),
    stateFolder: stateFolderOf(folder),
    instructions,
    definitionFiles: definitionFiles(file, instructionsFile && locate(instructionsFile), Object.values(spec.tools)),
    watched: spec.triggers.flatMap((trigger) => (trigger.kind === 'watch' ? [locate(trigger.folder)] : [])),
    unset,
    secrets,
  };
}

/** Call before running an agent. */
export function requireVariables({ file, unset }: Agent): void {
  if (unset.length === 0) return;
  throw problemsError(
    file,
    unset.map(({ name, key, line }) => ({
      line,
      key,
      message: `\${${name}} is not set. Set it where agentkit starts, as with "export ${name}=…".`,
    })),
  );
}

/** Where nothing is set, each variable that an agent's files name is listed as unset. */
export function variablesNamedIn(file: string): string[] {
  return [...new Set(loadAgent(file, {}).unset.map(({ name }) => name))];
}
