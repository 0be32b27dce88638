import { readFile } from 'node:fs/promises';
import type { Plugin } from 'esbuild';

/** Lets esbuild take in the Temporal SDK, which then loads as one file rather than hundreds. Only its addon stays out. */
export function temporalSdk(): Plugin {
  return {
    name: 'temporal-sdk',
    setup(build) {
      build.onResolve({ filter: /^\.\/common$/ }, ({ importer }) =>
        importer.endsWith('@temporalio/core-bridge/index.js')
          ? { path: '@temporalio/core-bridge/common.js', external: true }
          : undefined,
      );
      // The workflows are bundled at build time, so webpack is not needed at run time.
      build.onLoad({ filter: /@temporalio\/worker\/lib\/workflow\/(bundler|threaded-vm)\.js$/ }, () => ({
        contents: '',
      }));
      build.onLoad({ filter: /@temporalio\/worker\/lib\/worker\.js$/ }, async ({ path }) => ({
        contents: replaced(await readFile(path, 'utf8'), "require.resolve('./workflow-log-interceptor')", "''"),
      }));
    },
  };
}

function replaced(source: string, target: string, replacement: string): string {
  if (!source.includes(target))
    throw new Error(`This version of the Temporal SDK has no ${target}. Update this plugin.`);
  return source.replace(target, replacement);
}
