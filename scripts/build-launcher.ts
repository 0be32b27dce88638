import { join } from 'node:path';
import { build } from 'esbuild';

/** The script that `agentkit package` embeds in Node, which takes one CommonJS file. Returns its inputs. */
export async function buildLauncher(root: string, dist: string): Promise<string[]> {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: ['agentkit-cli/executable/launcher.ts'],
    outfile: join(dist, 'launcher.cjs'),
    bundle: true,
    format: 'cjs',
    platform: 'node',
    target: 'node26',
    minify: true,
    metafile: true,
    logLevel: 'warning',
  });
  return Object.keys(metafile.inputs);
}
