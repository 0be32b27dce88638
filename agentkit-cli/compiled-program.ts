import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { cachedDataVersionTag } from 'node:v8';
import { Script } from 'node:vm';
import { distFile } from '../client/dist-file.ts';

/** Both are bundles of `main.ts`. The second holds only these commands, which are over before the first has loaded. */
export type Bundle = 'program' | 'quick-program';
export const QUICK_COMMANDS = ['check', 'init', 'help', '--help', '-h', '--version'];

/** V8's compiled form of a bundle. It suits only the kind of Node that made it, and any other finds no such file. */
export function codeCacheOf(bundle: Bundle): string {
  return distFile(`${bundle}-${process.platform}-${process.arch}-${cachedDataVersionTag()}.cache`);
}

/** A bundle is one function, in ASCII. Compiling is a third of a start, and Node's own cache would miss the first. */
export function loadProgram(bundle: Bundle): { script: Script; program: typeof import('./main.ts') } {
  const [filename, cache] = [distFile(`${bundle}.js`), codeCacheOf(bundle)];
  const script = new Script(readFileSync(filename, 'latin1'), {
    filename,
    cachedData: existsSync(cache) ? readFileSync(cache) : undefined,
  });
  const module = { exports: {} };
  script.runInThisContext()(module, createRequire(filename), filename, pathToFileURL(filename).href);
  return { script, program: module.exports as typeof import('./main.ts') };
}
