import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build, type Plugin } from 'esbuild';
import { buildLauncher } from './build-launcher.ts';
import { buildLicenses } from './build-licenses.ts';
import { buildPages } from './build-pages.ts';
import { temporalSdk } from './temporal-sdk-plugin.ts';

const root = join(import.meta.dirname, '..');
const dist = join(root, 'dist');

await rm(dist, { recursive: true, force: true });
await mkdir(dist);
const inputs = await Promise.all([
  buildPrograms(),
  buildFailureConverter(),
  buildWorkflows(),
  buildLauncher(root, dist),
  buildPages(join(root, 'ui'), join(dist, 'ui')),
]);
buildLicenses(
  root,
  dist,
  inputs.flatMap((files) => files ?? []),
);

/** Split into chunks, so that a command loads only what it uses. */
async function buildPrograms(): Promise<string[]> {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: {
      agentkit: 'agentkit-cli/main.ts',
      'temporal-keeper': 'client/temporal/keeper.ts',
    },
    outdir: dist,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    minifyWhitespace: true,
    minifySyntax: true,
    // These load native code or files of their own.
    external: ['fs-native-extensions', 'postject'],
    plugins: [temporalSdk(), englishZod()],
    banner: {
      js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url), __filename = import.meta.filename;",
    },
    metafile: true,
    logLevel: 'warning',
  });
  return Object.keys(metafile.inputs);
}

/** Two thirds of zod is its messages in other languages, which every command would load and none shows. */
function englishZod(): Plugin {
  const contents = "export { default as en } from './en.js';";
  return {
    name: 'english-zod',
    setup: (bundler) => bundler.onLoad({ filter: /zod\/v4\/locales\/index\.js$/ }, () => ({ contents })),
  };
}

/** CommonJS, because the SDK loads it with `require()`. */
async function buildFailureConverter(): Promise<string[]> {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: [join(root, 'workflows/failure-converter.ts')],
    outfile: join(dist, 'failure-converter.cjs'),
    bundle: true,
    format: 'cjs',
    platform: 'node',
    // The package's index would bring a second copy of every Temporal message type.
    alias: { '@temporalio/common': '@temporalio/common/lib/converter/failure-converter' },
    metafile: true,
    logLevel: 'warning',
  });
  return Object.keys(metafile.inputs);
}

/** Temporal's own bundler, because only it keeps module state apart between workflows. */
async function buildWorkflows(): Promise<string[]> {
  const read: string[] = [];
  const { code } = await bundleWorkflowCode({
    workflowsPath: join(root, 'workflows/index.ts'),
    failureConverterPath: join(root, 'workflows/failure-converter.ts'),
    logger: new DefaultLogger('ERROR'),
    webpackConfigHook: (config) => ({
      ...config,
      devtool: false,
      plugins: [
        ...(config.plugins ?? []),
        {
          apply: ({ hooks }) =>
            hooks.done.tap('inputs', ({ compilation }) => void read.push(...compilation.fileDependencies)),
        },
      ],
    }),
  });
  await writeFile(join(dist, 'workflows.js'), code);
  return read;
}
