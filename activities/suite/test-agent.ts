import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import type { Agent } from '../../client/agent/load.ts';
import { privateFilesOf } from '../../client/agent/policy.ts';
import { realPath } from '../../client/agent/real-path.ts';
import { stateFolderOf } from '../../client/agent/state-folder.ts';
import { isWithin } from '../../client/os/folders.ts';
import { movedScopes } from '../../domain/policy/path-scope.ts';
import { parseRule } from '../../domain/policy/rule.ts';
import type { TestCase } from '../../domain/suite/cases.ts';
import { movedServer } from './moved-server.ts';

/** Takes the place, empty, of a workdir that lies outside the agent's folder. */
const STAND_IN_WORKDIR = 'test-workdir';

type Move = [from: string, to: string];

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
  const moves: Move[] = [[original.folder, folder]];
  if (workdir !== place(original.workdir)) moves.push([realPath(original.workdir), workdir]);
  const followed = (rules: string[]): string[] => rules.flatMap((rule) => withScopeMoved(rule, original, moves));
  // By where it really leads first, since a link in the agent's folder may lead to the workdir.
  const reached = (path: string): string => {
    const real = realPath(path);
    const [from, to] = moves.find(([root]) => isWithin(real, root)) ?? [];
    return from && to ? join(to, relative(from, real)) : moved(path);
  };
  const tools = Object.entries(spec.tools).map(([id, server]) => [id, movedServer(server, original, moved, reached)]);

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

/** For the start of a message about a tool server that did not start. Empty unless the stand-in may be the cause. */
export function standInNote({ underTest, folder, workdir }: Agent): string {
  return underTest && workdir === join(folder, STAND_IN_WORKDIR)
    ? "In a test, paths into the workdir lead to an empty folder. If this server's own files lie below the workdir, give their folder as its cwd, and not in its args.\n"
    : '';
}

/** What a rule covers in one of the original's folders, it also covers in that folder's copy. */
function withScopeMoved(written: string, { workdir }: Agent, moves: Move[]): string[] {
  const { tool, scope = '' } = parseRule(written);
  // Any other path starts at the workdir, and so moves with it.
  if (tool === 'Bash' || !/^(\/|(~|\.\.)(\/|$))/.test(scope)) return [written];
  const places = { workdir, userHome: homedir(), realPath };
  const scopes = moves.flatMap(([from, to]) => movedScopes(scope, from, to, places));
  return [written, ...scopes.map((moved) => `${tool}(${moved})`)];
}
