import { randomInt } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import * as z from 'zod';
import { UserError } from '../../domain/errors.ts';
import { isLocked } from '../os/lock.ts';
import { type ServerFiles, writeWhole } from './files.ts';
import { isListening, LOOPBACK } from './probes.ts';

// Below the ephemeral ranges of Linux and macOS, so that no outgoing connection takes the port during a restart.
const FIRST_PORT = 20_000;
const LAST_PORT = 29_000;

const recordSchema = z.object({
  format: z.literal(1),
  port: z.int().min(1).max(65_535),
  version: z.string().regex(/^\d+\.\d+\.\d+$/),
});

export type ServerRecord = z.infer<typeof recordSchema>;

export function readRecord(files: ServerFiles): ServerRecord | undefined {
  if (!existsSync(files.record)) return undefined;
  try {
    return recordSchema.parse(JSON.parse(readFileSync(files.record, 'utf8')));
  } catch {
    throw new UserError(
      `${files.record} is damaged, or was written by a newer agentkit. Upgrade agentkit, or stop its processes and delete that file.`,
    );
  }
}

/** Keeps the home's port, unless another program has taken it while nobody was connected. Needs the join lock. */
export async function settlePort(files: ServerFiles, version: string): Promise<number> {
  const record = readRecord(files);
  if (record) {
    const inUse = isLocked(files.usersLock) || isLocked(files.keeperLock) || isLocked(files.serverLock);
    if (inUse || !(await isListening(record.port))) return record.port;
  }
  const { default: getPort, portNumbers } = await import('get-port');
  // A random start, since the ports of other homes look free while their servers are stopped.
  const port = await getPort({ host: LOOPBACK, port: portNumbers(randomInt(FIRST_PORT, LAST_PORT), LAST_PORT + 999) });
  writeWhole(files.record, `${JSON.stringify({ format: 1, port, version } satisfies ServerRecord)}\n`);
  return port;
}
