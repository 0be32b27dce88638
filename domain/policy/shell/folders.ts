import { locate } from '../places.ts';
import type { Places } from '../types.ts';
import { asPath, isLiteral, type ShellWord } from './word.ts';

const MAX_FOLDERS = 32;

export type Folders = {
  /** Everywhere that the shell may be at some point of the line. Any `cd` may fail or be skipped. */
  possible: string[];
  moves: boolean;
  /** False if some `cd` leads to a place that the line does not spell out. */
  areKnown: boolean;
};

export function foldersOf(places: Places, cwd: string, commands: ShellWord[][]): Folders {
  const folders: Folders = { possible: locate(places, cwd).targets, moves: false, areKnown: true };
  for (const command of commands) {
    const start = command.findIndex(({ value }) => value !== 'builtin' && value !== 'command');
    const [name, ...args] = command.slice(start);
    if (!name || !['cd', 'pushd', 'popd'].includes(name.value)) continue;

    folders.moves = true;
    const destination = destinationOf(name.value, args);
    if (destination === undefined) {
      folders.areKnown = false;
      continue;
    }
    const reached = folders.possible.flatMap((from) => locate(places, destination, from).spellings);
    folders.possible = [...new Set([...folders.possible, ...reached])];
    if (folders.possible.length > MAX_FOLDERS) throw new Error('the line changes folder too often. Split it up.');
  }
  return folders;
}

function destinationOf(name: string, args: ShellWord[]): string | undefined {
  const [folder, ...more] = args.filter(({ value }) => !['--', '-L', '-P'].includes(value));
  if (!folder) return name === 'cd' ? '~' : undefined;
  return isLiteral(folder) && more.length === 0 && !/^[-+]/.test(folder.value) ? asPath(folder) : undefined;
}
