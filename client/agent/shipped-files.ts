import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join, relative, resolve, sep } from 'node:path';
import { parseDocument } from 'yaml';
import { isMap, valueAt } from '../../domain/agent/data.ts';
import { digest, hashFile } from '../digest.ts';
import { homeFolder } from '../home.ts';
import { type Agent, loadAgent } from './load.ts';
import { readText } from './read-text.ts';
import { realPath } from './real-path.ts';
import { isSecretFile } from './secret-files.ts';
import { SPEC_NAMES } from './spec-file.ts';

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

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

type Layout = Pick<Agent, 'workdir' | 'watched' | 'definitionFiles'> & { name: string };

function layoutOf(folder: string): Layout {
  try {
    const agent = loadAgent(folder);
    return { ...agent, name: agent.spec.name };
  } catch {
    return guessLayout(folder);
  }
}

/** From as much of a broken spec as can be read. */
function guessLayout(folder: string): Layout {
  const definitionFiles = [...SPEC_NAMES, 'instructions.md', 'tests.yaml'].map((name) => join(folder, name));
  const source = readText(definitionFiles.find(existsSync) ?? folder);
  const written = 'text' in source ? readLeniently(source.text) : undefined;
  const places = (values: unknown[]): string[] =>
    values.flatMap((value) => (typeof value === 'string' && value ? resolve(folder, value) : []));
  const triggers = [valueAt(written, ['triggers'])].flat().filter(isMap);
  return {
    name: '[a-z0-9-]+',
    workdir: places([valueAt(written, ['workdir'])])[0] ?? join(folder, 'work'),
    watched: places(triggers.map((trigger) => trigger.watch)),
    definitionFiles,
  };
}

function readLeniently(text: string): unknown {
  try {
    return parseDocument(text, { logLevel: 'silent' }).toJS();
  } catch {
    return undefined;
  }
}
