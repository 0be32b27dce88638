import picomatch from 'picomatch';
import { exactNames, fold, locate, namesOf } from './places.ts';
import type { FileSubject, Places, Scope } from './types.ts';

/** A pattern is matched a name at a time, so that no number of `**` can make it slow. */
type Step = '**' | ((name: string) => boolean);

/** No file system takes a longer name, and the time that a match takes grows with it. */
const MAX_NAME_LENGTH = 255;

export function pathScope(scope: string | undefined, places: Places): Scope<FileSubject> {
  if (scope === undefined) {
    const folders = [places.workdir, ...places.watched].map(literalSteps);
    return { permits: ({ path }) => folders.some((steps) => follow(steps, path) === 'covered'), gates: () => true };
  }

  const isAtAnyDepth = !scope.includes('/') && !['.', '..', '~'].includes(scope);
  const { folder, globs } = splitPattern(isAtAnyDepth ? `**/${scope}` : scope);
  const { targets, spellings } = locate(places, folder);
  const permitted = targets.map((base) => [...literalSteps(base), ...globs.map(globStep)]);
  // A bare name such as .env is gated wherever it lies, not only in the workdir.
  const gated = (isAtAnyDepth ? ['/'] : spellings).map((base) => [...exactNames(base), ...globs.map(foldedStep)]);

  const permits = ({ path }: FileSubject): boolean => permitted.some((steps) => follow(steps, path) === 'covered');
  const touches = ({ path, withAllBelow }: FileSubject): boolean =>
    // Folding makes two letters of ß, which a ? would no longer match.
    [fold(path), path.toLowerCase().normalize('NFC')]
      .flatMap((spelling) => gated.map((steps) => follow(steps, spelling)))
      .some((end) => end === 'covered' || (withAllBelow && end === 'above'));
  return { permits, gates: (subject) => permits(subject) || touches(subject) };
}

/** The scopes that cover in `to` what this one covers in `from`. */
export function movedScopes(scope: string, from: string, to: string, places: Parameters<typeof locate>[0]): string[] {
  const { folder, globs } = splitPattern(scope);
  return locate(places, folder).targets.flatMap((base) => {
    const names = [...namesOf(base).map(escapePath), ...globs];
    const positions = positionsAfter([...literalSteps(base), ...globs.map(globStep)], from);
    return [...positions].map((position) => [escapePath(to), ...names.slice(position)].join('/'));
  });
}

/** The scope that covers just this path. */
export function escapePath(path: string): string {
  return path.replace(/[\\*?[\]{}()]/g, '\\$&');
}

/** The leading folder is kept out of the glob, so that its links can be resolved and its name can be anything. */
function splitPattern(pattern: string): { folder: string; globs: string[] } {
  const names = pattern.split('/');
  const firstGlob = names.findIndex(isGlob);
  const literal = firstGlob === -1 ? names : names.slice(0, firstGlob);
  const globs = names.slice(literal.length).filter((name) => name !== '' && name !== '.');
  // `docs/**` covers docs itself, so that it can be searched; but `*/**` must not cover the files beside the folders.
  const beforeLast = globs.at(-2) ?? '';
  if (globs.at(-1) === '**' && beforeLast !== '**' && isGlob(beforeLast)) globs.splice(-1, 1, '*');
  else if (globs.at(-1) === '*' && beforeLast === '**' && !isGlob(globs.at(-3) ?? '')) globs.pop();
  return { folder: [...literal.map(unescapeName), '.'].join('/'), globs };
}

function isGlob(name: string): boolean {
  return /[*?[{]/.test(name.replace(/\\./gs, ''));
}

function unescapeName(name: string): string {
  return name.replace(/\\(.)/gs, '$1');
}

function literalSteps(folder: string): Step[] {
  return namesOf(folder).map((name) => (other) => name === other);
}

function globStep(glob: string): Step {
  if (glob === '**') return '**';
  if (!isGlob(glob)) return (name) => name === unescapeName(glob);
  // picomatch would hand these on to its regular expression, where (a+)+ takes for ever.
  const tamed = glob.replace(/\\.|[()+|"]/gs, (found) => (found.length === 1 ? `\\${found}` : found));
  const isMatch = picomatch(tamed.replace(/\*+/g, '*'), {
    dot: true,
    noextglob: true,
    nonegate: true,
    posix: true,
    flags: 's',
  });
  return (name) => name.length <= MAX_NAME_LENGTH && isMatch(name);
}

function foldedStep(glob: string): Step {
  // Folding would make [!A] match less, so a negated class stands for any character.
  const step = globStep(fold(glob).replace(/(?<!\\)\[[!^][^[\]]+\]/g, '?'));
  // Folding can also lengthen a name.
  return step === '**' || !isGlob(glob) ? step : (name) => name.length > MAX_NAME_LENGTH || step(name);
}

/** `covered`: the path or a folder above it matches. `above`: something below the path could. */
function follow(steps: Step[], path: string): 'covered' | 'above' | 'apart' {
  const positions = positionsAfter(steps, path);
  if (positions.has(steps.length)) return 'covered';
  return positions.size > 0 ? 'above' : 'apart';
}

function positionsAfter(steps: Step[], path: string): Set<number> {
  let positions = skipGlobstars(steps, [0]);
  for (const name of namesOf(path)) {
    if (positions.has(steps.length)) break;
    const next = [...positions].flatMap((position) => {
      const step = steps[position];
      if (step === '**') return [position];
      return step?.(name) ? [position + 1] : [];
    });
    positions = skipGlobstars(steps, next);
  }
  return positions;
}

function skipGlobstars(steps: Step[], from: number[]): Set<number> {
  const positions = new Set(from);
  for (const position of positions) if (steps[position] === '**') positions.add(position + 1);
  return positions;
}
