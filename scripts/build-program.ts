import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build, type Plugin } from 'esbuild';
import { CODE_CACHE, loadProgram } from '../agentkit-cli/compiled-program.ts';
import { temporalSdk } from './temporal-sdk-plugin.ts';

/** agentkit as one file, in which each module runs when a command first needs it, and its entries. Returns the inputs. */
export async function buildProgram(root: string, dist: string): Promise<string[]> {
  const common = {
    absWorkingDir: root,
    outdir: dist,
    bundle: true,
    platform: 'node',
    target: 'node20.19',
    // These load native code or files of their own.
    external: ['fs-native-extensions', 'postject'],
    metafile: true,
    logLevel: 'warning',
  } satisfies Parameters<typeof build>[0];
  const results = await Promise.all([
    build({
      ...common,
      entryPoints: { agentkit: 'agentkit-cli/bin.ts', 'temporal-keeper': 'client/temporal/keeper.ts' },
      format: 'esm',
    }),
    build({
      ...common,
      entryPoints: { program: 'agentkit-cli/main.ts' },
      format: 'cjs',
      banner: { js: '(function (module, require, __filename, importMetaUrl) {' },
      footer: { js: '})' },
      define: { 'import.meta.url': 'importMetaUrl' },
      // A cached script cannot import.
      supported: { 'dynamic-import': false },
      minifyWhitespace: true,
      minifySyntax: true,
      legalComments: 'none',
      plugins: [temporalSdk(), englishZod()],
    }),
  ]);

  await escapeToAscii(join(dist, 'program.js'));
  const { script, program } = loadProgram();
  await program.loadUsualCommands();
  await writeFile(CODE_CACHE, script.createCachedData());
  return results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
}

/** esbuild leaves regular expressions as they are, and one wide character doubles the size of the text in memory. */
async function escapeToAscii(path: string): Promise<void> {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  await writeFile(path, (await readFile(path, 'utf8')).replace(/[\u0080-\uffff]/g, escaped));
}

/** Two thirds of zod is its messages in other languages, which every command would load and none shows. */
function englishZod(): Plugin {
  const contents = "export { default as en } from './en.js';";
  return {
    name: 'english-zod',
    setup: (bundler) => bundler.onLoad({ filter: /zod\/v4\/locales\/index\.js$/ }, () => ({ contents })),
  };
}
