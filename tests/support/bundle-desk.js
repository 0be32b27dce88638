import { join } from 'node:path';
import { build } from 'esbuild';

/** The tests start the desk server hundreds of times, and as one file it starts in half the time. */
export default async function bundleDesk() {
  await build({
    entryPoints: [join(import.meta.dirname, 'desk-server.js')],
    outfile: join(import.meta.dirname, 'dist/desk-server.mjs'),
    bundle: true,
    minify: true,
    format: 'esm',
    platform: 'node',
  });
}
