import { constants, existsSync } from 'node:fs';
import { copyFile, lstat, mkdir, readdir, readlink, rm, symlink, writeFile } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Agent } from '../../client/agent/load.ts';
import { SERVICE_LOGS } from '../../client/agent/policy.ts';
import { realPath } from '../../client/agent/real-path.ts';
import { isSecretFile } from '../../client/agent/secret-files.ts';
import { homeFolder } from '../../client/home.ts';
import { isWithin } from '../../client/os/folders.ts';
import { UserError } from '../../domain/errors.ts';
import { STATE_FOLDER } from '../../domain/policy/places.ts';
import { TESTS_FILE } from '../../domain/suite/cases.ts';
import type { SuiteStore } from './store.ts';

const MOST_FILES = 20_000;
const MOST_BYTES = 1024 ** 3;
const INSTALLED = ['node_modules', '.venv'];

/** Copies the agent's folder without its state and its tests. Installed packages and its tools' secrets are linked. */
export async function takeSnapshot(agent: Agent, store: SuiteStore, signal: AbortSignal): Promise<void> {
  const { folder, spec } = agent;
  const working = [agent.workdir, ...agent.watched].map(realPath).filter((place) => isWithin(place, folder));
  const leftOut = [TESTS_FILE, '.git', 'build.json', ...SERVICE_LOGS].map((name) => join(folder, name));
  const home = realPath(homeFolder());
  const isExecutable = (path: string): boolean =>
    ['linux', 'macos'].some((system) => path.startsWith(join(folder, 'dist', `${spec.name}-${system}-`)));

  await rm(store.copies, { recursive: true, force: true });
  await copyTree(folder, store.snapshot, signal, (path) => {
    if (leftOut.includes(path) || path === home || basename(path) === STATE_FOLDER || isExecutable(path)) return 'skip';
    // Behind a link, the copy's workdir would be the real one.
    if (working.some((place) => isWithin(place, path))) return 'copy';
    const isWork = working.some((place) => isWithin(path, place) && place !== folder);
    const isSecret = !isWork && existsSync(path) && isSecretFile(relative(folder, path), path);
    return isSecret || INSTALLED.includes(basename(path)) ? 'link' : 'copy';
  });
  // Node looks upward for a tool server's packages, as it does from the original.
  const packages = packagesAbove(folder);
  if (packages) await symlink(packages, join(store.copies, 'node_modules'));
}

/** Makes the folder in which `agent` plays its case, with the case's files in it. */
export async function makeCopy(agent: Agent, store: SuiteStore, signal: AbortSignal): Promise<void> {
  await rm(agent.folder, { recursive: true, force: true });
  await copyTree(store.snapshot, agent.folder, signal, () => 'copy');
  for (const place of [agent.workdir, ...agent.watched])
    if (isWithin(place, agent.folder)) await mkdir(place, { recursive: true });
  for (const [name, text] of Object.entries(agent.underTest?.files ?? {})) {
    const path = realPath(resolve(agent.workdir, name));
    if (!isWithin(path, agent.folder) || isWithin(path, agent.stateFolder))
      throw new UserError(`files: ${name} lies outside the copy of the agent's folder. Give a path inside it.`);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text);
  }
}

/** A link that leads to a place in the tree leads to that place in the copy. */
async function copyTree(
  from: string,
  to: string,
  signal: AbortSignal,
  treat: (path: string) => 'copy' | 'link' | 'skip',
): Promise<void> {
  let files = 0;
  let bytes = 0;
  const visit = async (path: string, how: ReturnType<typeof treat>): Promise<void> => {
    signal.throwIfAborted();
    if (how === 'skip') return;
    const copy = join(to, relative(from, path));
    if (how === 'link') return symlink(path, copy);
    const stats = await lstat(path);
    bytes += stats.size;
    if (++files > MOST_FILES || bytes > MOST_BYTES) {
      throw new UserError(
        `${from} holds over 20,000 files or 1 GiB, which is too much to copy for each case. Move the workdir or other bulk out of it.`,
      );
    }
    if (stats.isSymbolicLink()) {
      const target = resolve(dirname(path), await readlink(path));
      await symlink(isWithin(target, from) ? join(to, relative(from, target)) : target, copy);
    } else if (stats.isDirectory()) {
      await mkdir(copy, { recursive: true });
      for (const name of await readdir(path)) await visit(join(path, name), treat(join(path, name)));
    } else if (stats.isFile()) await copyFile(path, copy, constants.COPYFILE_FICLONE);
  };
  await visit(from, 'copy');
}

function packagesAbove(folder: string): string | undefined {
  const parent = dirname(folder);
  if (parent === folder) return undefined;
  return existsSync(join(parent, 'node_modules')) ? join(parent, 'node_modules') : packagesAbove(parent);
}
