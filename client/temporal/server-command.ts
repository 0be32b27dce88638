import { open } from 'node:fs/promises';

/** The server is several times this size, and a script or shim that starts one is smaller. */
export const SMALLEST_SERVER_BYTES = 50_000_000;

// In a little-endian ELF64 file: offsets in its header, and in each entry of its table of segments.
const ELF64 = Buffer.from('\x7fELF\x02\x01');
const HEADER = { tableAt: 0x20, segmentCount: 0x38 };
const SEGMENT = { at: 0x08, size: 0x20 };
const SEGMENT_BYTES = 0x38;
const NAMES_THE_LOADER = 3;
const START_BYTES = 2 ** 16;

/**
 * As it starts, the server hashes its own executable to name its workers' build, which is two thirds of its work in a
 * short run. Started by the loader that it names, as Linux would do anyway, it hashes that small file instead.
 */
export async function serverCommand(binary: string): Promise<[string, ...string[]]> {
  await using file = await open(binary);
  if ((await file.stat()).size < SMALLEST_SERVER_BYTES) return [binary];
  const loader = loaderOf((await file.read(Buffer.alloc(START_BYTES))).buffer);
  return loader ? [loader, binary] : [binary];
}

/** A static program names none, nor does one for macOS. */
function loaderOf(start: Buffer): string | undefined {
  if (start.indexOf(ELF64) !== 0) return undefined;
  const numberAt = (offset: number): number => Number(start.readBigUInt64LE(offset));
  for (let index = 0; index < start.readUInt16LE(HEADER.segmentCount); index++) {
    const segment = numberAt(HEADER.tableAt) + index * SEGMENT_BYTES;
    if (segment + SEGMENT_BYTES > start.length) break;
    if (start.readUInt32LE(segment) !== NAMES_THE_LOADER) continue;
    const at = numberAt(segment + SEGMENT.at);
    const end = at + numberAt(segment + SEGMENT.size) - 1;
    return end <= start.length ? start.toString('utf8', at, end) : undefined;
  }
  return undefined;
}
