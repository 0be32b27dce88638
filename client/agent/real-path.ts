import { readlinkSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { hasCode } from '../../domain/errors.ts';

/** Linux gives up after as many. */
const MAX_LINKS = 40;
/** Nothing is there that this user could open. */
const UNREACHABLE = ['ENOENT', 'ENOTDIR', 'ENAMETOOLONG', 'EACCES'];

/**
 * The file that opening or creating an absolute path would touch. Unlike `fs.realpath`, it also answers for a file
 * that does not exist yet and for a dangling link, through which a write creates the target.
 * `link/..` is the parent of the link's target, as it is for the kernel. Throws on a loop of links.
 */
export function realPath(absolute: string): string {
  const pending = absolute.split('/').reverse();
  let resolved = '/';
  /** The names below `resolved` that are not there, and so need no look. */
  const missing: string[] = [];
  let links = 0;

  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === '' || name === '.') continue;
    if (name === '..') {
      if (missing.pop() === undefined) resolved = path.dirname(resolved);
      continue;
    }
    if (missing.length > 0) {
      missing.push(name);
      continue;
    }
    const next = path.join(resolved, name);
    // The native call also gives the letter case that is on disk, which matters on macOS.
    const existing = unlessUnreachable(() => realpathSync.native(next));
    const target = existing === undefined ? unlessUnreachable(() => readlinkSync(next)) : undefined;
    if (target === undefined) {
      if (existing === undefined) missing.push(name);
      else resolved = existing;
      continue;
    }
    if (++links > MAX_LINKS) throw new Error(`${absolute} leads through too many links`);
    if (path.isAbsolute(target)) resolved = '/';
    pending.push(...target.split('/').reverse());
  }
  return path.join(resolved, missing.join('/'));
}

function unlessUnreachable(lookUp: () => string): string | undefined {
  try {
    return lookUp();
  } catch (error) {
    if (hasCode(error, ...UNREACHABLE)) return undefined;
    throw error;
  }
}
