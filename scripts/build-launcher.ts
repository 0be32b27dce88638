import { join } from 'node:path';
import { build } from 'esbuild';

/** The script that `agentkit package` embeds in Node, which takes one CommonJS file. */
export async function buildLauncher(root: string, dist: string): Promise<void> {
  await build({
    absWorkingDir: root,
    entryPoints: ['agentkit-cli/executable/launcher.ts'],
    outfile: join(dist, 'launcher.cjs'),
    bundle: true,
    format: 'cjs',
    platform: 'node',
    target: 'node20.19',
    minify: true,
    logLevel: 'warning',
  });
}
