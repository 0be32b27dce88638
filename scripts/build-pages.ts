import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { build } from 'vite';

/** Bundles `ui/`, and leaves a compressed copy beside each script and style sheet. */
export async function buildPages(source: string, outDir: string): Promise<void> {
  await build({
    root: source,
    configFile: false,
    logLevel: 'warn',
    build: {
      outDir,
      emptyOutDir: true,
      assetsDir: 'assets/hashed',
      // The content security policy allows no data: address.
      assetsInlineLimit: 0,
      reportCompressedSize: false,
      license: { fileName: 'licenses.md' },
      rolldownOptions: {
        checks: { moduleLevelDirective: false },
        // One file for all that the first page needs. A browser fetches only six at a time.
        output: { codeSplitting: { groups: [{ name: 'app', tags: ['$initial'] }] } },
      },
    },
  });
  const hashed = join(outDir, 'assets/hashed');
  const texts = (await readdir(hashed)).filter((name) => /\.(js|css)$/.test(name)).map((name) => join(hashed, name));
  await Promise.all(texts.map(async (path) => writeFile(`${path}.gz`, await promisify(gzip)(await readFile(path)))));
}
