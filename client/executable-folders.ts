import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { realPath } from './agent/real-path.ts';
import { digest } from './digest.ts';
import { pathsIn } from './os/folders.ts';
import { jsonFilesIn, readJson, writeJson } from './os/json-file.ts';
import { executablesFolder, packagedPath } from './packaged.ts';

/** The folders to which this user's executables have unpacked. Each holds a key. */
export function unpackedFolders(): string[] {
  const elsewhere = jsonFilesIn(unpackedNotesFolder()).flatMap((note) => folderIn(note) ?? []);
  return [...pathsIn(executablesFolder()), ...elsewhere].filter((folder) => existsSync(packagedPath(folder)));
}

/** Lets other agents' policies know of a folder that AGENTKIT_HOME names. */
export function noteUnpackedFolder(folder: string): void {
  const note = join(unpackedNotesFolder(), `${digest(folder)}.json`);
  try {
    if (dirname(folder) === realPath(executablesFolder()) || folderIn(note)) return;
    writeJson(note, { folder });
  } catch {
    // AGENTKIT_HOME is also the way out for a user whose own folder cannot be written.
  }
}

/** An agent's name cannot start with a dot. */
export function unpackedNotesFolder(): string {
  return join(executablesFolder(), '.elsewhere');
}

function folderIn(note: string): string | undefined {
  return readJson<{ folder: string }>(note)?.folder;
}
