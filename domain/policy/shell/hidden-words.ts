import path from 'node:path';
import { exactNames, fold, isHidden, locate, MAX_PATH_LENGTH, mayBeHidden, namesOf } from '../places.ts';
import type { Places } from '../types.ts';
import { matchesPieces } from '../wildcard.ts';
import { asPath, type ShellWord, WILDCARD } from './word.ts';

/** Whether a word, taken as a path or a glob from any of these folders, could be a hidden path. */
export function reachesHidden(places: Places, word: ShellWord, folders: string[]): boolean {
  return pathsIn(word).some((written) =>
    folders.some((from) =>
      written.includes(WILDCARD)
        ? globsHidden(places, written, from)
        : locate(places, written, from).spellings.some((spelling) => isHidden(places, spelling)),
    ),
  );
}

/** Programs also take a path as --file=path, -fpath, @path and file://path. */
function pathsIn(word: ShellWord): string[] {
  const whole = word.shape ?? word.value;
  const tails = [/^[^=]*=@?/, /^-[a-z]/i, /^@/, /^file:\/\//].map((lead) => whole.replace(lead, ''));
  const home = word.shape === undefined ? [whole.replace(/^\$(HOME|\{HOME\})/, '~')] : [];
  const paths = [asPath(word, whole), ...[...tails, ...home].filter((tail) => tail !== whole)];
  return [...new Set(paths)].filter((written) => written.length <= MAX_PATH_LENGTH);
}

function globsHidden(places: Places, glob: string, from: string): boolean {
  const split = glob.lastIndexOf('/', glob.indexOf(WILDCARD)) + 1;
  return locate(places, glob.slice(0, split), from).spellings.some((folder) => {
    const names = namesOf(path.join(folder, glob.slice(split)));
    // Before bash 5.2, `.*` also matches `..`, from where the rest could lead anywhere.
    const mayClimb = names.slice(0, -1).some((name) => name.includes(WILDCARD) && globTest(name)('..'));
    const tests = names.flatMap((name) => (name.includes(WILDCARD) ? [globTest(name)] : exactNames(name)));
    return mayClimb || mayBeHidden(places, tests);
  });
}

function globTest(glob: string): (name: string) => boolean {
  const pieces = fold(glob).split(WILDCARD);
  // The shell's wildcards never match a leading dot.
  return (name) => (glob.startsWith('.') || !name.startsWith('.')) && matchesPieces(pieces, name);
}
