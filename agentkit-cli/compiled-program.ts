import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { cachedDataVersionTag } from 'node:v8';
import { Script } from 'node:vm';
import { distFile } from '../client/dist-file.ts';

/** V8's compiled form of the program. It suits only the kind of Node that made it, and any other finds no such file. */
export const CODE_CACHE = distFile(`program-${process.platform}-${process.arch}-${cachedDataVersionTag()}.cache`);

/** Loads the bundle of `main.ts`, which is one function, in ASCII. Node 20 keeps no compiled code itself, and compiling is a third of a start. */
export function loadProgram(): { script: Script; program: typeof import('./main.ts') } {
  const filename = distFile('program.js');
  const script = new Script(readFileSync(filename, 'latin1'), {
    filename,
    cachedData: existsSync(CODE_CACHE) ? readFileSync(CODE_CACHE) : undefined,
  });
  const module = { exports: {} };
  script.runInThisContext()(module, createRequire(filename), filename, pathToFileURL(filename).href);
  return { script, program: module.exports as typeof import('./main.ts') };
}
