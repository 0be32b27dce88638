import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Agent } from '../../client/agent/load.ts';
import { isWithin } from '../../client/os/folders.ts';
import type { ToolServer } from '../../domain/agent/spec.ts';

/** A full path, alone or as in `--db=/a/b` and `sqlite:///a/b`. */
const FULL_PATH = /^((?:--?[\w-]+=)?(?:[\w+]+:\/*)?)(~?\/.*)$/;
const SCRIPT = /\.([cm]?[jt]s|py|rb|php|pl|sh|jar)$/;

type Mover = (path: string) => string;

/**
 * A server as it runs in a test. Its program is found by `moved`, in the copy or else where it lies. All else that it is
 * given is found by `reached`, which also leads away from a workdir outside the agent's folder.
 */
export function movedServer(server: ToolServer, original: Agent, moved: Mover, reached: Mover): ToolServer {
  if (server.type !== 'stdio') return server;
  const cwd = server.cwd === undefined ? undefined : resolve(original.folder, server.cwd);
  const movedWord = (word: string, move: Mover): string => {
    if (FULL_PATH.test(word)) return movedValue(word, move);
    // The server's own script comes before a file of that name in the workdir, which the agent may have written.
    if (!cwd && original.definitionFiles.includes(resolve(original.folder, word))) return word;
    const path = resolve(cwd ?? original.workdir, word);
    return !isWithin(path, original.folder) && existsSync(path) && statSync(path).isFile() ? move(path) : word;
  };
  return {
    ...server,
    command: movedWord(server.command, moved),
    args: server.args.map((word) => movedWord(word, SCRIPT.test(word) ? moved : reached)),
    env: Object.fromEntries(Object.entries(server.env).map(([name, value]) => [name, movedValue(value, reached)])),
    // Any other is where its program lies.
    cwd: cwd && (cwd === original.workdir ? reached(cwd) : moved(cwd)),
  };
}

function movedValue(value: string, move: Mover): string {
  return value.replace(FULL_PATH, (whole, lead: string, written: string) => {
    const path = written.replace(/^~/, () => homedir());
    return move(path) === path ? whole : lead + move(path);
  });
}
