import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { digest, hashFile } from '../digest.ts';
import { homeFolder } from '../home.ts';
import { isWithin } from '../os/folders.ts';
import { layoutOf } from './layout.ts';
import { realPath } from './real-path.ts';
import { isSecretFile } from './secret-files.ts';

export const LITTER = /(^|\/)(\.agentkit|\.git|\.DS_Store|__pycache__|\.venv)$/;
const OWN_OUTPUT = /^(build\.json|[^/]*agent\.log[^/]*)$/;

/** Paths are relative to the agent's folder, and sorted. */
export interface Survey {
  /** Each can be read as a file, though it may be a link to one. */
  files: string[];
  /** Links that lead to a shipped file or folder, and its path. A link to a folder is not among `files`. */
  links: Map<string, string>;
  /** What its owner might expect to be shipped, and why it is not. */
  withheld: Map<string, string>;
}

/** Every file that belongs to the agent's definition. It answers for a spec that does not load, too. */
export function shippedFiles(folder: string): string[] {
  return surveyFolder(folder).files;
}

/** Changes when a shipped file does. */
export function definitionDigest(folder: string): string {
  return digest(shippedFiles(folder).map((file) => [file, hashFile(join(folder, file))]));
}

export function surveyFolder(given: string): Survey {
  const folder = realpathSync(given);
  const { name, workdir, watched, definitionFiles } = layoutOf(folder);
  const working = [workdir, ...watched].map(realPath);
  const closed = [...working, realPath(homeFolder())].filter((place) => !isWithin(folder, place));
  // Where the agent works in its own folder, only the spec can tell its definition from its work.
  const namedOnly = working.some((place) => isWithin(folder, place));
  const executable = new RegExp(`(^|/)${name}-(linux|macos)-(x64|arm64)$`);
  // Executables go to dist/, but so does the script of a tool that is compiled.
  const needsDist = definitionFiles.some((file) => isWithin(file, join(folder, 'dist')));
  const isOurs = (path: string): boolean =>
    (path === 'dist' && !needsDist) || [LITTER, OWN_OUTPUT, executable].some((pattern) => pattern.test(path));
  const survey: Survey = { files: [], links: new Map(), withheld: new Map() };

  const visit = (path: string): void => {
    const absolute = join(folder, path);
    if (isOurs(path) || !existsSync(absolute)) return;
    const real = realpathSync.native(absolute);
    const target = relative(folder, real);
    const stats = statSync(real);
    const isNamed = definitionFiles.some((file) => isWithin(file, absolute));
    if (closed.some((place) => isWithin(real, place)) || (namedOnly && !isNamed)) return;
    if (target.split(sep).some((_, depth, names) => isOurs(names.slice(0, depth + 1).join(sep)))) return;

    if (isSecretFile(path, real) || (target !== path && isSecretFile(target, real))) {
      survey.withheld.set(path, 'it may hold a secret');
    } else if (!isWithin(real, folder) && !isNamed) {
      survey.withheld.set(path, 'it is a link that leads out of the folder');
    } else {
      const isLink = target !== path && isWithin(real, folder) && !namedOnly;
      if (isLink) survey.links.set(path, target);
      if (stats.isFile()) survey.files.push(path);
      else if (stats.isDirectory() && !isLink) for (const entry of readdirSync(real)) visit(join(path, entry));
    }
  };
  for (const entry of readdirSync(folder)) visit(entry);
  survey.files.sort();
  return survey;
}
