import { execFileSync } from 'node:child_process';
import { appendFile, mkdir, readFile, truncate, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';

/** Node runs its embedded script when this is followed by ":1". In two halves, as a binary may hold it only once. */
export const FUSE = ['NODE_SEA_FUSE', 'fce680ab2cc467b6e072b8b5df1996b2'].join('_');

/** Writes a copy of this executable that is plain Node again, for the scripts that agentkit and its tools start. */
export async function writePlainNode(path: string, slot: Buffer): Promise<void> {
  const binary = await readFile(process.execPath);
  binary.write(':0', binary.indexOf(`${FUSE}:1`) + FUSE.length);
  await mkdir(dirname(path), { recursive: true });
  // The payload is left as a hole, which takes no time to write and no room.
  const start = binary.indexOf(slot.subarray(0, 4096));
  if (start < 0) throw new Error('the executable was replaced as it started');
  await writeFile(path, binary.subarray(0, start), { mode: 0o755 });
  await truncate(path, start + slot.length);
  await appendFile(path, binary.subarray(start + slot.length));
  if (process.platform === 'darwin') sign(path);
}

/** macOS runs no binary that has changed since it was signed. */
export function sign(path: string): void {
  execFileSync('/usr/bin/codesign', ['--force', '--sign', '-', path], { stdio: 'pipe' });
}
