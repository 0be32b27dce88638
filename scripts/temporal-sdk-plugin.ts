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
      // Every start builds all of these message types, and we never call Temporal Cloud's admin API.
      build.onLoad({ filter: /@temporalio\/proto\/protos\/json-module\.js$/ }, async ({ path }) => {
        const [head, json, tail] = around(await readFile(path, 'utf8'), '.addJSON(', '});');
        const types = JSON.parse(json);
        delete types.temporal.nested.api.nested.cloud;
        return { contents: `${head}JSON.parse(${JSON.stringify(JSON.stringify(types))})${tail}` };
      });
      // The workflows are bundled at build time, and run on the main thread.
      build.onLoad(
        { filter: /@temporalio\/worker\/lib\/(workflow\/(bundler|threaded-vm)|debug-replayer\/index)\.js$/ },
        () => ({
          contents: '',
        }),
      );
      build.onLoad({ filter: /@temporalio\/worker\/lib\/worker\.js$/ }, async ({ path }) => ({
        contents: replaced(await readFile(path, 'utf8'), "require.resolve('./workflow-log-interceptor')", "''"),
      }));
    },
  };
}

/** The source up to and with `opening`, the object literal that follows it, and the rest. */
function around(source: string, opening: string, closing: string): [string, string, string] {
  const [start, end] = [source.indexOf(opening) + opening.length, source.lastIndexOf(closing) + 1];
  return [source.slice(0, start), source.slice(start, end), source.slice(end)];
}

function replaced(source: string, target: string, replacement: string): string {
  if (!source.includes(target))
    throw new Error(`This version of the Temporal SDK has no ${target}. Update this plugin.`);
  return source.replace(target, replacement);
}
