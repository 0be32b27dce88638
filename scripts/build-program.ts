import { readFile, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';
import { type Bundle, codeCacheOf, loadProgram, QUICK_COMMANDS } from '../agentkit-cli/compiled-program.ts';
import { temporalSdk } from './temporal-sdk-plugin.ts';

/** agentkit as one file, in which each module runs when a command first needs it, and its entries. Returns the inputs. */
export async function buildProgram(root: string, dist: string): Promise<string[]> {
  const bundle = async (options: BuildOptions): Promise<string[]> => {
    const { metafile } = await build({
      absWorkingDir: root,
      outdir: dist,
      bundle: true,
      platform: 'node',
      target: 'node26',
      // These load native code or files of their own.
      external: ['fs-native-extensions', 'postject'],
      logLevel: 'warning',
      ...options,
      metafile: true,
    });
    return Object.keys(metafile.inputs);
  };

  const compile = async (name: Bundle, ...plugins: Plugin[]): Promise<string[]> => {
    const inputs = await bundle({
      entryPoints: { [name]: 'agentkit-cli/main.ts' },
      format: 'cjs',
      banner: { js: '(function (module, require, __filename, importMetaUrl) {' },
      footer: { js: '})' },
      define: { 'import.meta.url': 'importMetaUrl' },
      // A cached script cannot import.
      supported: { 'dynamic-import': false },
      minifyWhitespace: true,
      minifySyntax: true,
      legalComments: 'none',
      plugins: [...plugins, temporalSdk(), englishZod()],
    });
    await escapeToAscii(join(dist, `${name}.js`));
    const { script, program } = loadProgram(name);
    await program.loadUsualCommands();
    await writeFile(codeCacheOf(name), script.createCachedData());
    return inputs;
  };

  const entryPoints = { agentkit: 'agentkit-cli/bin.ts', 'temporal-keeper': 'client/temporal/keeper.ts' };
  const inputs = await Promise.all([
    bundle({ entryPoints, format: 'esm' }),
    compile('program'),
    compile('quick-program', onlyQuickCommands()),
  ]);
  return inputs.flat();
}

function onlyQuickCommands(): Plugin {
  return {
    name: 'only-quick-commands',
    setup: (bundler) =>
      bundler.onLoad({ filter: /agentkit-cli\/((commands|service)\/.*|executable\/self-test)\.ts$/ }, ({ path }) =>
        QUICK_COMMANDS.includes(basename(path, '.ts')) ? undefined : { contents: '' },
      ),
  };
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
