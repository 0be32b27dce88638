import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { digest, hashFile } from '../../client/digest.ts';
import { distFile } from '../../client/dist-file.ts';
import { archive, copyInto, LEVEL, type Sources } from './archive.ts';
import { cached } from './cache.ts';
import { filesIn, packageFiles } from './node-packages.ts';
import { stripped } from './strip.ts';
import type { Target } from './target.ts';

const WRITTEN = {
  'package.json': '{ "type": "module" }\n',
  'start.cjs': "import('./dist/agentkit.js');\n",
};
const BRIDGE = '@temporalio/core-bridge';
/** Addons, and V8's compiled code. */
const FOR_ONE_PLATFORM = /\/prebuilds\/|\.cache$/;

/** agentkit itself: its build, and the two native addons that the build leaves out. */
export function runtimePart(target: Target, onProgress: (line: string) => void): Promise<string> {
  const root = distFile('..');
  const isForTarget = (path: string): boolean =>
    !FOR_ONE_PLATFORM.test(path) || new RegExp(`\\b${target.platform}-${target.arch}(/|-\\d)`).test(path);
  const files = [
    ...filesIn(root, 'dist').map((path) => [path, join(root, path)] as const),
    ...packageFiles(root, ['fs-native-extensions']),
    ...bridgeFiles(target),
  ];
  const sources: Sources = new Map(files.filter(([path]) => isForTarget(path)));
  const key = digest(
    WRITTEN,
    [...sources].map(([path, source]) => [path, hashFile(source)]),
  );
  return cached('runtime', key, (scratch) => {
    onProgress('Compressing the runtime (first use only)...');
    const folder = join(scratch, 'runtime');
    copyInto(folder, sources);
    for (const [name, text] of Object.entries(WRITTEN)) writeFileSync(join(folder, name), text);
    const addon = join(folder, 'node_modules', BRIDGE, addonOf(target));
    if (target.platform === 'linux') writeFileSync(addon, stripped(readFileSync(addon)));
    // The server is compressed meanwhile, and takes as long.
    return archive(folder, [...sources.keys(), ...Object.keys(WRITTEN)], LEVEL.thorough);
  });
}

function addonOf({ platform, arch }: Target): string {
  const system = platform === 'linux' ? 'unknown-linux-gnu' : 'apple-darwin';
  return `releases/${arch === 'x64' ? 'x86_64' : 'aarch64'}-${system}/index.node`;
}

/** The rest of that package is in the build. */
function bridgeFiles(target: Target): [string, string][] {
  const { resolve } = createRequire(import.meta.url);
  return ['package.json', 'common.js', addonOf(target)].map((file) => [
    `node_modules/${BRIDGE}/${file}`,
    resolve(`${BRIDGE}/${file}`),
  ]);
}
