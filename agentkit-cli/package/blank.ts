import { copyFile, readFile, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { execa } from 'execa';
import { digest, hashFile } from '../../client/digest.ts';
import { distFile } from '../../client/dist-file.ts';
import { FUSE } from '../executable/node-copy.ts';
import { LAUNCHER, SLOT } from '../executable/payload.ts';
import { cached } from './cache.ts';
import type { NodeBinary } from './node-binary.ts';
import { stripped } from './strip.ts';
import type { Target } from './target.ts';

const SLOT_STEP_BYTES = 2 ** 17;
const SLOT_MARK = 'The payload of an agentkit executable goes here.';

export interface Recipe {
  target: Target;
  node: NodeBinary;
  onProgress(line: string): void;
}

/**
 * The bytes of an unsigned executable. Injecting is the slow step, so it is done with an empty slot of about the
 * right size, and cached. Each build writes its payload over that slot.
 */
export async function executableWith(payload: Buffer, recipe: Recipe): Promise<Buffer> {
  const slotBytes = Math.ceil(payload.length / SLOT_STEP_BYTES) * SLOT_STEP_BYTES;
  const key = digest(recipe.node.id, hashFile(distFile(LAUNCHER)), slotBytes, SLOT_MARK);
  const executable = await readFile(await cached('blank', key, (scratch) => makeBlank(scratch, slotBytes, recipe)));
  payload.copy(executable, executable.indexOf(SLOT_MARK));
  return executable;
}

async function makeBlank(scratch: string, slotBytes: number, { target, node, onProgress }: Recipe): Promise<string> {
  const blank = join(scratch, 'blank');
  const program = await readFile(await node.path());
  await writeFile(blank, target.platform === 'linux' ? stripped(program) : program, { mode: 0o755 });
  onProgress('Preparing Node...');

  const slot = Buffer.alloc(slotBytes);
  slot.write(SLOT_MARK);
  await writeFile(join(scratch, SLOT), slot);
  await copyFile(distFile(LAUNCHER), join(scratch, LAUNCHER));
  const config = {
    main: LAUNCHER,
    output: 'blob',
    assets: { [SLOT]: SLOT, [LAUNCHER]: LAUNCHER },
    disableExperimentalSEAWarning: true,
  };
  await writeFile(join(scratch, 'config.json'), JSON.stringify(config));

  const run = execa({ cwd: scratch });
  await run(process.execPath, ['--experimental-sea-config', 'config.json']);
  if (target.platform === 'darwin') await run('/usr/bin/codesign', ['--remove-signature', blank]);
  // In a process of its own, as it takes much memory and prints harmless warnings.
  const postject = createRequire(import.meta.url).resolve('postject/dist/cli.js');
  const options = ['--sentinel-fuse', FUSE, '--macho-segment-name', 'NODE_SEA'];
  await run(process.execPath, [postject, blank, 'NODE_SEA_BLOB', 'blob', ...options]);
  return blank;
}
