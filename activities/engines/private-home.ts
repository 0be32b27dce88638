import { existsSync, mkdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Agent } from '../../client/agent/load.ts';
import { digest } from '../../client/digest.ts';
import { readJson, writeJson } from '../../client/os/json-file.ts';
import { messageOf, UserError } from '../../domain/errors.ts';

/** Where the agent's engine keeps its settings and sessions, apart from the user's and out of the model's reach. */
export function privateHome({ stateFolder, spec }: Agent): string {
  const home = join(stateFolder, 'engines', spec.engine.replace(':', '-'));
  mkdirSync(home, { recursive: true, mode: 0o700 });
  return home;
}

/** A link and not a copy, so that a refreshed token serves the user too, and no secret lies in the agent's folder. */
export function shareSignIn(usersFile: string, link: string): void {
  try {
    if (readlinkSync(link) === usersFile) return;
  } catch {
    mkdirSync(dirname(link), { recursive: true });
  }
  rmSync(link, { force: true });
  symlinkSync(usersFile, link);
}

/** The named keys of the user's own settings file, if there is one. */
export function usersSettings(file: string, parse: (text: string) => object, keys: string[]): Record<string, unknown> {
  if (!existsSync(file)) return {};
  try {
    return Object.fromEntries(Object.entries(parse(readFileSync(file, 'utf8'))).filter(([key]) => keys.includes(key)));
  } catch (error) {
    // Only the first line: the rest may quote the file, and a key in it.
    const [why] = messageOf(error).split('\n');
    throw new UserError(`${file} says which provider to use, and cannot be read. Mend it: ${why}`);
  }
}

/** For an engine that reports a session's whole cost, earlier runs included. Zero means that the model has no price. */
export function costSinceLast(agent: Agent, session: string, totalUsd: number | undefined): number | null {
  if (!totalUsd) return null;
  const file = join(privateHome(agent), 'costs', `${digest(session)}.json`);
  const before = readJson<number>(file) ?? 0;
  writeJson(file, totalUsd);
  // A total that has dropped was started afresh by a new process.
  return totalUsd >= before ? totalUsd - before : totalUsd;
}
