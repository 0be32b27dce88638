import path from 'node:path';
import type { Places } from './types.ts';

export const STATE_FOLDER = '.agentkit';

/** Linux's limit. */
export const MAX_PATH_LENGTH = 4096;

/** These hold the secrets of other processes, or lead to one place for us and to another for the engine. */
const PROCESS_ENTRIES = ['environ', 'mem', 'cwd', 'root', 'task'];

/** One path, in each way that a tool could take it. */
export type Location = {
  /** The files it may lead to. There are two when `link/..` is in it: some tools drop both names, the kernel does not. */
  targets: string[];
  /** The targets, and the path with its links left in. */
  spellings: string[];
};

/** A test for each name along a path, given in the form that `fold` returns. */
export type NameTests = ((name: string) => boolean)[];

export function resolvePlaces(given: Places): Places {
  const workdir = given.realPath(given.workdir);
  const base = { ...given, workdir, userHome: given.realPath(given.userHome) };
  return {
    ...base,
    watched: given.watched.flatMap((folder) => locate(base, folder).targets),
    hidden: given.hidden.flatMap((entry) => locate(base, entry).spellings),
    readOnly: given.readOnly.flatMap((entry) => locate(base, entry).spellings),
  };
}

export function locate(
  places: Pick<Places, 'workdir' | 'userHome' | 'realPath'>,
  written: string,
  from: string = places.workdir,
): Location {
  const expanded = written === '~' || written.startsWith('~/') ? places.userHome + written.slice(1) : written;
  const absolute = path.isAbsolute(expanded) ? expanded : `${from}/${expanded}`;
  const lexical = path.resolve(absolute);
  const targets = [...new Set([...new Set([lexical, absolute])].map((reading) => places.realPath(reading)))];
  return { targets, spellings: [...new Set([lexical, ...targets])] };
}

export function isHidden(places: Places, absolute: string): boolean {
  return mayBeHidden(places, exactNames(absolute));
}

/** Whether a path whose names pass these tests could be hidden. Taking tests lets a shell glob ask too. */
export function mayBeHidden(places: Places, names: NameTests): boolean {
  const passes = (index: number, name: string): boolean => names[index]?.(name) ?? false;
  // Only below these folders, since a workdir may itself lie under ~/.agentkit.
  const isInStateFolder = (root: string): boolean =>
    startsWith(names, root) && names.slice(namesOf(root).length).some((test) => test(STATE_FOLDER));

  return (
    places.hidden.some((hidden) => startsWith(names, hidden)) ||
    isInStateFolder(places.workdir) ||
    (!startsWith(names, places.workdir) && places.watched.some(isInStateFolder)) ||
    (passes(0, 'proc') && PROCESS_ENTRIES.some((entry) => passes(2, entry)))
  );
}

export function isReadOnly(places: Places, absolute: string): boolean {
  return places.readOnly.some((entry) => startsWith(exactNames(absolute), entry));
}

export function exactNames(absolute: string): NameTests {
  return namesOf(fold(absolute)).map((name) => (other) => name === other);
}

export function namesOf(absolute: string): string[] {
  return absolute.split('/').filter((name) => name !== '');
}

/** macOS takes names that differ in case or Unicode form for one file, so whatever forbids does too. */
export function fold(text: string): string {
  // Going through upper case also folds letters such as the long s.
  return text.toUpperCase().toLowerCase().replaceAll('ς', 'σ').normalize('NFC');
}

/** A path as an owner would write it in a rule. */
export function shortPath(places: Places, absolute: string): string {
  const below = (folder: string, mark: string): string | undefined =>
    `${absolute}/`.startsWith(`${folder}/`) ? mark + absolute.slice(folder.length) : undefined;
  return below(places.workdir, '.') ?? below(places.userHome, '~') ?? absolute;
}

function startsWith(names: NameTests, folder: string): boolean {
  return namesOf(fold(folder)).every((name, index) => names[index]?.(name));
}
