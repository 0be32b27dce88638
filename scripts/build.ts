import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { build } from 'esbuild';
import { buildLauncher } from './build-launcher.ts';
import { buildLicenses } from './build-licenses.ts';
import { buildPages } from './build-pages.ts';
import { buildProgram } from './build-program.ts';

const root = join(import.meta.dirname, '..');
const dist = join(root, 'dist');

await rm(dist, { recursive: true, force: true });
await mkdir(dist);
const inputs = await Promise.all([
  buildProgram(root, dist),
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
