// The script inside every executable. It unpacks agentkit and Temporal, and hands over to agentkit in the same process.

import { once } from 'node:events';
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { getAsset } from 'node:sea';
import { isMainThread, Worker, workerData } from 'node:worker_threads';
import { executablesFolder } from '../../client/packaged.ts';
import { messageOf } from '../../domain/errors.ts';
import { writePlainNode } from './node-copy.ts';
import { LAUNCHER, readPayload } from './payload.ts';
import { ownSlot, placesOf, unpack, unpackProgram } from './unpack.ts';
import { makeWhole } from './whole-folder.ts';

declare global {
  /** The server is the largest part, so agentkit loads and places the agent's files meanwhile. */
  var temporalUnpacked: Promise<unknown> | undefined;
}

if (isMainThread) launch().catch(giveUp);
else void unpackTemporal(workerData);

function giveUp(error: unknown): never {
  console.error(`agentkit: Cannot unpack: ${messageOf(error)}. Set AGENTKIT_HOME to a folder with 1 GB of room.`);
  process.exit(1);
}

/** In a thread of its own, since loading agentkit would hold it up for a second. */
function unpackTemporal(folder: string): Promise<void> {
  return makeWhole(folder, (draft) => unpackProgram(readPayload(ownSlot()).parts.temporal, join(draft, 'temporal')));
}

async function launch(): Promise<void> {
  const { manifest, parts } = readPayload(ownSlot());
  const home = resolve(process.env.AGENTKIT_HOME || join(executablesFolder(), manifest.name));
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const folder = realpathSync(home);
  const { runtime, temporal } = placesOf(folder, manifest);
  const needsTemporal = !process.env.AGENTKIT_TEMPORAL_BIN && !process.env.TEMPORAL_ADDRESS;
  if (!existsSync(runtime)) console.error(`[agentkit] Unpacking to ${folder} (once for each build)...`);
  if (needsTemporal && !existsSync(temporal)) {
    const thread = new Worker(getAsset(LAUNCHER, 'utf8'), { eval: true, workerData: temporal, env: {}, execArgv: [] });
    globalThis.temporalUnpacked = once(thread, 'exit').catch(giveUp);
  }
  await makeWhole(runtime, (draft) =>
    Promise.all([writePlainNode(join(draft, 'bin/node'), ownSlot()), unpack(parts.runtime, draft)]),
  );

  if (process.env.AGENTKIT_HOME) process.env.AGENTKIT_HOME = folder;
  process.env.AGENTKIT_PACKAGED_AGENT = folder;
  process.env.AGENTKIT_EXECUTABLE = process.execPath;
  process.execPath = join(runtime, 'bin/node');
  process.argv.splice(0, 2, process.execPath, join(runtime, 'dist/agentkit.js'));
  // An embedded script cannot import a module, but a file that it requires can.
  createRequire(process.execPath)('../start.cjs');
}
