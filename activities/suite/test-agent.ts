import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import type { Agent } from '../../client/agent/load.ts';
import { privateFilesOf } from '../../client/agent/policy.ts';
import { realPath } from '../../client/agent/real-path.ts';
import { stateFolderOf } from '../../client/agent/state-folder.ts';
import { isWithin } from '../../client/os/folders.ts';
import type { ToolServer } from '../../domain/agent/spec.ts';
import { escapePath } from '../../domain/policy/path-scope.ts';
import type { TestCase } from '../../domain/suite/cases.ts';

/** Takes the place, empty, of a workdir that lies outside the agent's folder. */
const STAND_IN_WORKDIR = 'test-workdir';
/** A full path, alone or as in `--db=/a/b` and `sqlite:///a/b`. */
const FULL_PATH = /^((?:--?[\w-]+=)?(?:[\w+]+:\/*)?)(\/.*)$/;

interface Casting {
  name: string;
  folder: string;
  testCase: TestCase;
  /** What else the agent must not read. */
  hidden: string[];
}

/** The agent as it plays one case: under another name, in a copy of its folder, and cut off from all that is around it. */
export function testAgent(original: Agent, { name, folder, testCase, hidden }: Casting): Agent {
  const { spec } = original;
  const moved = (path: string): string => {
    const inside = [path, realPath(path)].find((spelling) => isWithin(spelling, original.folder));
    return inside ? join(folder, relative(original.folder, inside)) : path;
  };
  const place = (path: string): string => moved(realPath(path));
  const workdir = isWithin(place(original.workdir), folder) ? place(original.workdir) : join(folder, STAND_IN_WORKDIR);
  const followed = (rules: string[]): string[] =>
    withScopesMoved(rules, [
      [original.workdir, workdir],
      [original.folder, folder],
    ]);
  const tools = Object.entries(spec.tools).map(([id, server]) => [id, movedServer(server, original, moved)]);

  return {
    ...original,
    spec: {
      ...spec,
      name,
      tools: Object.fromEntries(tools),
      allow: followed(spec.allow),
      approve: followed(spec.approve),
      triggers: [],
      notify: [],
      report: undefined,
    },
    file: moved(original.file),
    folder,
    workdir,
    stateFolder: stateFolderOf(folder),
    // The original's too, since a case may permit writes outside the copy.
    definitionFiles: original.definitionFiles.flatMap((path) => [moved(path), path]),
    watched: original.watched.map(place),
    underTest: { ...testCase, hidden: [...hidden, ...privateFilesOf(original)] },
  };
}

/** A rule that names one of the original's folders by its full path also holds for that folder's copy. */
function withScopesMoved(rules: string[], moves: [from: string, to: string][]): string[] {
  return rules.flatMap((written) => {
    const rule = written.replace('(~/', () => `(${homedir()}/`);
    const [from, to] = moves.find(([path]) => rule.includes(`(${path}/`) || rule.endsWith(`(${path})`)) ?? [];
    return from && to && !rule.startsWith('Bash(')
      ? [written, rule.replace(`(${from}`, () => `(${escapePath(to)}`)]
      : [written];
  });
}

/** What a server's command line names in the agent's folder is found in the copy, and a script outside it where it lies. */
function movedServer(server: ToolServer, original: Agent, moved: (path: string) => string): ToolServer {
  if (server.type !== 'stdio') return server;
  const cwd = server.cwd === undefined ? undefined : resolve(original.folder, server.cwd);
  const movedValue = (value: string): string => value.replace(FULL_PATH, (_, lead, path) => lead + moved(path));
  const movedWord = (word: string): string => {
    if (FULL_PATH.test(word)) return movedValue(word);
    // The server's own script comes before a file of that name in the workdir, which the agent may have written.
    if (!cwd && original.definitionFiles.includes(resolve(original.folder, word))) return word;
    const path = resolve(cwd ?? original.workdir, word);
    return !isWithin(path, original.folder) && existsSync(path) && statSync(path).isFile() ? path : word;
  };
  const env = Object.entries(server.env).map(([name, value]) => [name, movedValue(value)]);
  return {
    ...server,
    command: movedWord(server.command),
    args: server.args.map(movedWord),
    env: Object.fromEntries(env),
    cwd: cwd && moved(cwd),
  };
}
