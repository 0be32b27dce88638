import { isUtf8 } from 'node:buffer';
import { lstat, readdir, readFile } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import type { Agent } from '../../client/agent/load.ts';
import { createMask } from '../../domain/agent/mask.ts';
import type { ChangedFile } from '../../domain/suite/results.ts';
import { clip } from '../../domain/text.ts';

const LARGEST_READ_BYTES = 16 * 1024 * 1024;
const SHOWN_OF_A_FILE = 20_000;
const SHOWN_OF_ALL = 120_000;

/** Something that changes when the file does, for each file in the agent's folder, by its path from the workdir. */
export async function stampFiles({ folder, workdir, stateFolder }: Agent): Promise<Record<string, string>> {
  const stamps = new Map<string, string>();
  const visit = async (path: string): Promise<void> => {
    const stats = await lstat(path);
    if (!stats.isDirectory()) stamps.set(relative(workdir, path), `${stats.size} ${stats.mtimeMs}`);
    else if (path !== stateFolder) for (const name of await readdir(path)) await visit(join(path, name));
  };
  await visit(folder);
  return Object.fromEntries(stamps);
}

export async function changedFiles(agent: Agent, stampsBefore: Record<string, string>): Promise<ChangedFile[]> {
  const before = new Map(Object.entries(stampsBefore));
  const after = new Map(Object.entries(await stampFiles(agent)));
  const mask = createMask(agent.secrets);
  const files: ChangedFile[] = [];
  let room = SHOWN_OF_ALL;
  for (const path of [...new Set([...before.keys(), ...after.keys()])].sort()) {
    if (!after.has(path)) files.push({ path, change: 'deleted' });
    else if (after.get(path) !== before.get(path)) {
      const whole = room > 0 ? await textOf(resolve(agent.workdir, path)) : undefined;
      const text = whole && clip(mask(whole), SHOWN_OF_A_FILE);
      room -= text?.length ?? 0;
      files.push({ path, change: before.has(path) ? 'changed' : 'created', text });
    }
  }
  return files;
}

/** A link is not followed, since it could lead to what the agent may not read. */
async function textOf(path: string): Promise<string | undefined> {
  const stats = await lstat(path);
  const bytes = stats.isFile() && stats.size <= LARGEST_READ_BYTES ? await readFile(path) : undefined;
  return bytes && isUtf8(bytes) ? bytes.toString() : undefined;
}
