import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../domain/errors.ts';
import { makePrivateFolder } from '../home.ts';
import { waitForLock } from '../os/lock.ts';
import { serverFiles, serverFolder, writeWhole } from './files.ts';

export interface Key {
  bytes: Buffer;
  /** The variable or file that it came from, for messages. */
  source: string;
}

/** The key that encrypts payloads: `AGENTKIT_KEY`, or the home's own, made on first use. */
export async function loadKey(env: NodeJS.ProcessEnv): Promise<Key> {
  if (env.AGENTKIT_KEY) {
    return parseKey(
      env.AGENTKIT_KEY,
      'AGENTKIT_KEY',
      'Copy it again, or make a first one with `openssl rand -hex 32`.',
    );
  }
  const path = join(makePrivateFolder(env), 'key');
  if (!existsSync(path)) await makeKey(path, serverFolder(env));
  return parseKey(readFileSync(path, 'utf8'), path, 'Restore the file from a backup.');
}

function parseKey(text: string, source: string, advice: string): Key {
  const digits = text.trim();
  if (!/^[0-9a-f]{64}$/i.test(digits)) {
    throw new UserError(`The key in ${source} is not 64 hexadecimal digits. ${advice}`);
  }
  return { bytes: Buffer.from(digits, 'hex'), source };
}

async function makeKey(path: string, folder: string): Promise<void> {
  const lock = await waitForLock(`${path}.lock`);
  try {
    if (existsSync(path)) return;
    if (existsSync(serverFiles(folder).database)) {
      throw new UserError(
        `The key ${path} is missing, and this home's runs cannot be read without it. ` +
          `Restore the file or set AGENTKIT_KEY. To give up those runs and start afresh, delete ${folder}.`,
      );
    }
    writeWhole(path, `${randomBytes(32).toString('hex')}\n`);
  } finally {
    lock.release();
  }
}
