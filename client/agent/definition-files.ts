import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { ToolServer } from '../../domain/agent/tools.ts';
import { isWithin } from '../os/folders.ts';
import { SPEC_NAMES } from './spec-file.ts';

/** The files that decide what an agent is and may do. A link is listed together with its target. */
export function definitionFiles(
  specFile: string,
  instructionsFile: string | undefined,
  servers: readonly ToolServer[],
): string[] {
  const folder = dirname(specFile);
  const files = [
    specFile,
    ...[...SPEC_NAMES, 'tests.yaml'].map((name) => join(folder, name)),
    ...(instructionsFile ? [instructionsFile] : []),
    ...servers.flatMap((server) => filesNamedBy(server, folder)),
  ];
  return [...new Set(files.flatMap((file) => (existsSync(file) ? [file, realpathSync(file)] : [file])))];
}

function filesNamedBy(server: ToolServer, folder: string): string[] {
  if (server.type !== 'stdio') return [];
  return [server.command, ...server.args]
    .map((word) => resolve(folder, server.cwd ?? '.', word.replace(/^--?[\w-]+=/, '')))
    .filter((path) => existsSync(path) && statSync(path).isFile())
    .filter((path) => isWithin(path, folder) || isWithin(realpathSync(path), folder));
}
