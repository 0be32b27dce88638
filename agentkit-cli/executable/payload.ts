// What an executable holds besides Node and the launcher: a manifest's length, the manifest, and then each part.

import { zstdCompressSync, zstdDecompressSync } from 'node:zlib';

/** The names of the assets: that in which the payload lies, and the launcher's text, for its second thread. */
export const SLOT = 'payload';
export const LAUNCHER = 'launcher.cjs';
const LENGTH_BYTES = 4;
const PARTS = ['runtime', 'temporal', 'agent'] as const;

export type Parts = Record<(typeof PARTS)[number], Buffer>;

export interface Manifest {
  name: string;
  /** Changes with the runtime or the agent's files. */
  build: string;
  /** When it was packaged, in ISO 8601 and UTC. This tells which of two builds is the newer. */
  builtAt: string;
  runtime: string;
  temporalVersion: string;
  /** The agent's files, and the SHA-256 of each. */
  files: Record<string, string>;
  /** The agent's links, and what each holds. */
  links: Record<string, string>;
}

/** Each part is compressed: Temporal as one file, and the others as tar archives. */
export function writePayload(manifest: Manifest, parts: Parts): Buffer {
  const head = zstdCompressSync(JSON.stringify({ manifest, sizes: PARTS.map((name) => parts[name].length) }));
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeUInt32LE(head.length);
  return Buffer.concat([length, head, ...PARTS.map((name) => parts[name])]);
}

/** Copies nothing, so a part that is not unpacked is never read from the disk. */
export function readPayload(slot: Buffer): { manifest: Manifest; parts: Parts } {
  let end = LENGTH_BYTES + slot.readUInt32LE();
  const { manifest, sizes } = JSON.parse(zstdDecompressSync(slot.subarray(LENGTH_BYTES, end)).toString());
  const parts = PARTS.map((name, index) => {
    end += sizes[index];
    return [name, slot.subarray(end - sizes[index], end)];
  });
  return { manifest, parts: Object.fromEntries(parts) };
}
