import { resolve } from 'node:path';
import which from 'which';
import { UserError } from '../../domain/errors.ts';

/** An engine's program and leading arguments: from its variable, which may carry both, or else from PATH. */
export function engineCommand(program: string, variable: string, howToInstall: string): [string, ...string[]] {
  const setting = process.env[variable]?.trim() || program;
  // The whole value is tried first, so that a path with a space in it works.
  for (const [name = '', ...args] of [[setting], setting.split(/\s+/)]) {
    const found = which.sync(name, { nothrow: true });
    if (found) return [resolve(found), ...args];
  }
  throw new UserError(
    `The engine's program "${setting}" was not found. ${howToInstall}, or set ${variable} to its path.`,
  );
}
