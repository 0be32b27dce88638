import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isSecretFile } from '../../client/agent/secret-files.ts';
import { LITTER } from '../../client/agent/shipped-files.ts';
import { readJson } from '../../client/os/json-file.ts';
import type { Sources } from './archive.ts';

const NEVER_RUN = /\.(map|[cm]?ts|md|tsbuildinfo)$/i;
export const LICENCE = /(^|\/)(licen[cs]e|notice)[^/]*$/i;

interface PackageFile {
  dependencies?: object;
  optionalDependencies?: object;
  peerDependencies?: object;
}

/** The packages that the package.json in a folder needs when it runs. */
export function dependenciesOf(folder: string): string[] {
  const { dependencies, optionalDependencies, peerDependencies } =
    readJson<PackageFile>(join(folder, 'package.json')) ?? {};
  return Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies });
}

/**
 * The files of these packages and of all that they depend on, as Node finds them from `folder`, laid out in one
 * node_modules. A package that is not installed is left out, as an optional one may be.
 */
export function packageFiles(folder: string, names: string[]): Sources {
  const placed = new Map<string, string>();
  const queue = names.map((name) => ({ name, from: folder, parent: '.' }));
  for (const { name, from, parent } of queue) {
    const source = findAbove(from, name, existsSync);
    if (!source) continue;
    const real = realpathSync(source);
    const seen = findAbove(parent, name, (path) => placed.has(path));
    if (seen && placed.get(seen) === real) continue;
    // A second version goes below the package that needs it.
    const path = join(seen ? parent : '.', 'node_modules', name);
    placed.set(path, real);
    queue.push(...dependenciesOf(real).map((next) => ({ name: next, from: real, parent: path })));
  }
  return new Map(
    [...placed].flatMap(([path, real]) =>
      filesIn(real)
        .filter((file) => LICENCE.test(file) || !NEVER_RUN.test(file))
        // A linked package is somebody's working folder, and not what a registry has published.
        .filter((file) => real.includes('/node_modules/') || !isSecretFile(file, join(real, file)))
        .map((file) => [join(path, file), join(real, file)] as const),
    ),
  );
}

/** Without the packages that are installed inside it, or its history and state. */
export function filesIn(folder: string, below = ''): string[] {
  return readdirSync(join(folder, below), { withFileTypes: true }).flatMap((entry) => {
    const path = join(below, entry.name);
    if (LITTER.test(path)) return [];
    if (entry.isDirectory()) return path === 'node_modules' ? [] : filesIn(folder, path);
    return entry.isFile() ? [path] : [];
  });
}

function findAbove(folder: string, name: string, isThere: (path: string) => boolean): string | undefined {
  const path = join(folder, 'node_modules', name);
  if (isThere(path)) return path;
  return dirname(folder) === folder ? undefined : findAbove(dirname(folder), name, isThere);
}
