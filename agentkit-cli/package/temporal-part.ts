import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../../client/digest.ts';
import { PINNED_VERSION, temporalBinary } from '../../client/temporal/binary.ts';
import { downloadRelease } from '../../client/temporal/release.ts';
import { compress } from './archive.ts';
import { cached, stampOf } from './cache.ts';
import type { Target } from './target.ts';

/** The Temporal server: the one that runs here if it will do, and otherwise the target's release. */
export async function temporalPart(target: Target, onProgress: (line: string) => void): Promise<string> {
  const options = { env: process.env, onProgress, version: PINNED_VERSION };
  const own = target.isHost ? await temporalBinary(options) : undefined;
  const key = `${PINNED_VERSION}-${target.name}${own ? `-${digest(stampOf(own))}` : ''}.br`;
  return cached('temporal', key, async (scratch) => {
    const binary = own ?? (await downloadRelease(scratch, options, target));
    onProgress('Compressing the Temporal server (first use only)...');
    return compress(createReadStream(binary, { highWaterMark: 2 ** 22 }), join(scratch, 'temporal.br'));
  });
}
