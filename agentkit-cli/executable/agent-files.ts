import { lstatSync, mkdirSync, readdirSync, readlinkSync, renameSync, rmdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hashFile } from '../../client/digest.ts';
import { packagedPath } from '../../client/packaged.ts';
import { stderrLog } from '../output.ts';
import type { Manifest } from './payload.ts';
import { unpack } from './unpack.ts';
import { flushFolder } from './whole-folder.ts';

/** Puts a build's files in place of the earlier one's. It can be cut short and done again. */
export async function placeAgentFiles(
  folder: string,
  earlier: Manifest | undefined,
  build: Manifest,
  part: Buffer,
): Promise<void> {
  const incoming = packagedPath(folder, 'incoming');
  rmSync(incoming, { recursive: true, force: true });
  await unpack(part, incoming);
  await flushFolder(incoming);

  const [was, is] = [contentsOf(earlier), contentsOf(build)];
  const kept = packagedPath(folder, 'replaced', new Date().toISOString().replaceAll(':', ''));
  const keepIfEdited = (path: string): boolean => {
    const found = contentAt(join(folder, path));
    if (found === undefined || found === was.get(path) || found === is.get(path)) return false;
    move(join(folder, path), join(kept, path));
    stderrLog().warn(`This build replaces ${path}, which had been edited. Your version is in ${kept}.`);
    return true;
  };

  for (const path of [...was.keys()].filter((shipped) => !is.has(shipped))) {
    if (!keepIfEdited(path)) rmSync(join(folder, path), { force: true });
    removeEmptyParents(folder, path);
  }
  for (const [path, target] of Object.entries(build.links)) {
    mkdirSync(dirname(join(incoming, path)), { recursive: true });
    symlinkSync(target, join(incoming, path));
  }
  for (const path of is.keys()) {
    keepIfEdited(path);
    move(join(incoming, path), join(folder, path));
  }
  rmSync(incoming, { recursive: true });
}

function contentsOf(build: Manifest | undefined): Map<string, string> {
  return new Map(Object.entries({ ...build?.files, ...build?.links }));
}

function contentAt(path: string): string | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isSymbolicLink()) return readlinkSync(path);
  return stats && (stats.isFile() ? hashFile(path) : '');
}

function move(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  renameSync(from, to);
}

/** Node takes an empty folder in node_modules for a package. */
function removeEmptyParents(folder: string, path: string): void {
  for (let parent = dirname(path); parent !== '.'; parent = dirname(parent)) {
    const absolute = join(folder, parent);
    if (!lstatSync(absolute, { throwIfNoEntry: false })?.isDirectory() || readdirSync(absolute).length > 0) return;
    rmdirSync(absolute);
  }
}
