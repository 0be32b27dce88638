import { fstatSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { privateFolder } from '../home.ts';

export interface ServerFiles {
  folder: string;
  database: string;
  /** Exists while a new database is being made, before anyone has used it. */
  unfinished: string;
  record: string;
  log: string;
  pid: string;
  /** The port of the running server's UI, or empty. */
  uiPort: string;
  /** Held while a process joins, so that the port is chosen once. */
  joinLock: string;
  /** Shared by every connected process. */
  usersLock: string;
  /** Held for as long as a keeper lives. */
  keeperLock: string;
  /** Held for as long as a server lives, which can be longer than its keeper. */
  serverLock: string;
  /** Held by the keeper while the port is its server's. */
  readyLock: string;
}

export function serverFolder(env: NodeJS.ProcessEnv): string {
  return join(privateFolder(env), 'temporal');
}

export function serverFiles(folder: string): ServerFiles {
  return {
    folder,
    database: join(folder, 'temporal.db'),
    unfinished: join(folder, 'temporal.db.unfinished'),
    record: join(folder, 'server.json'),
    log: join(folder, 'server.log'),
    pid: join(folder, 'server.pid'),
    uiPort: join(folder, 'ui.port'),
    joinLock: join(folder, 'join.lock'),
    usersLock: join(folder, 'users.lock'),
    keeperLock: join(folder, 'keeper.lock'),
    serverLock: join(folder, 'server.lock'),
    readyLock: join(folder, 'ready.lock'),
  };
}

/** A reader finds all of the text or no file. The caller holds a lock, so the draft needs no unique name. */
export function writeWhole(path: string, text: string): void {
  writeFileSync(`${path}.draft`, text, { mode: 0o600, flush: true });
  renameSync(`${path}.draft`, path);
}

export function wasDeleted(fd: number): boolean {
  return fstatSync(fd).nlink === 0;
}
