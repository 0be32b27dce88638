import { fileURLToPath } from 'node:url';

/** The path of a built file. It holds from the source and from the build, as `client/` and `dist/` are siblings. */
export function distFile(name: string): string {
  return fileURLToPath(new URL(`../dist/${name}`, import.meta.url));
}
