import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, relative, resolve } from 'node:path';
import type { Agent } from '../../client/agent/load.ts';
import { realPath } from '../../client/agent/real-path.ts';
import { isWithin } from '../../client/agent/shipped-files.ts';
import type { ToolServer } from '../../domain/agent/spec.ts';
import { escapePath } from '../../domain/policy/path-scope.ts';
import type { TestCase } from '../../domain/suite/cases.ts';

/** Takes the place, empty, of a workdir that lies outside the agent's folder. */
const STAND_IN_WORKDIR = 'test-workdir';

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
    stateFolder: join(folder, '.agentkit'),
    definitionFiles: original.definitionFiles.map(moved),
    watched: original.watched.map(place),
    underTest: { ...testCase, hidden: [...hidden, original.stateFolder, join(original.folder, '.env')] },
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
  const movedWord = (word: string): string => {
    if (isAbsolute(word)) return moved(word);
    const path = resolve(cwd ?? original.workdir, word);
    return !isWithin(path, original.folder) && existsSync(path) && statSync(path).isFile() ? path : word;
  };
  const env = Object.entries(server.env).map(([name, value]) => [name, isAbsolute(value) ? moved(value) : value]);
  return {
    ...server,
    command: movedWord(server.command),
    args: server.args.map(movedWord),
    env: Object.fromEntries(env),
    cwd: cwd && moved(cwd),
  };
}
