import { createReadStream, statSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { digest, hashFile } from '../../client/digest.ts';
import { distFile } from '../../client/dist-file.ts';
import { PINNED_VERSION, temporalBinary } from '../../client/temporal/binary.ts';
import { downloadRelease } from '../../client/temporal/release.ts';
import { SMALLEST_SERVER_BYTES } from '../../client/temporal/server-command.ts';
import { LAUNCHER } from '../executable/payload.ts';
import { compress } from './archive.ts';
import { cached, stampOf } from './cache.ts';
import type { Target } from './target.ts';

/** The Temporal server: the one that runs here if it will do, and otherwise the target's release. */
export async function temporalPart(target: Target, onProgress: (line: string) => void): Promise<string> {
  const options = { env: process.env, onProgress, version: PINNED_VERSION };
  const own = target.isHost ? await temporalBinary(options) : undefined;
  // The launcher is what must be able to unpack it.
  const key = digest(PINNED_VERSION, target.name, own && stampOf(own), hashFile(distFile(LAUNCHER)));
  return cached('temporal', key, async (scratch) => {
    const binary = own && (await isPinnedServer(own)) ? own : await downloadRelease(scratch, options, target);
    onProgress('Compressing the Temporal server (first use only)...');
    return compress(createReadStream(binary, { highWaterMark: 2 ** 22 }), join(scratch, 'temporal.packed'));
  });
}

/** AGENTKIT_TEMPORAL_BIN may name anything, and the executable's home records the pinned version. */
async function isPinnedServer(path: string): Promise<boolean> {
  if (statSync(path).size < SMALLEST_SERVER_BYTES) return false;
  const { stdout } = await execa(path, ['--version'], { reject: false });
  // conda-forge's build does not know its version.
  return [PINNED_VERSION, '0.0.0-DEV'].some((version) => stdout.includes(`version ${version} `));
}
