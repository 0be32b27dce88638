// x86 code gives an address as its distance from the instruction, so no two calls to one function look alike. Written
// as a position, they do, and an executable is 6 MB smaller. xz has such a filter, but unpacks too slowly, and Node's
// codecs have none. Any bytes at all come back as they were.

/** Temporal's code and the addon's lie within this. Temporal's repeated pages follow, and must stay alike. */
export const CODE_BYTES = 2 ** 26;

const CALL = 0xe8;
/** lea, mov, cmp with a constant, and an indirect call. The byte after each says whether a distance follows. */
const MAY_TAKE_A_DISTANCE = [0x8d, 0x8b, 0x83, 0xff];
const IS_OF_INTEREST = new Uint8Array(256).map((_, byte) => +[CALL, ...MAY_TAKE_A_DISTANCE].includes(byte));
const LONGEST_INSTRUCTION = 6;

type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export const toPositions = (chunks: Chunks): AsyncIterable<Uint8Array> => convertStart(chunks, 1);
export const toDistances = (chunks: Chunks): AsyncIterable<Uint8Array> => convertStart(chunks, -1);

async function* convertStart(chunks: Chunks, sign: number): AsyncIterable<Uint8Array> {
  const held: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    if (size >= CODE_BYTES) {
      yield chunk;
      continue;
    }
    held.push(chunk);
    size += chunk.length;
    if (size >= CODE_BYTES) yield convert(Buffer.concat(held.splice(0)), sign);
  }
  if (held.length > 0) yield convert(Buffer.concat(held), sign);
}

/** Both directions find the same places, because what they look at is never changed, and each number is skipped whole. */
function convert(bytes: Buffer, sign: number): Buffer {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const last = Math.min(bytes.length, CODE_BYTES) - LONGEST_INSTRUCTION;
  let at = 0;
  while (at <= last) {
    const opcode = bytes[at++] as number;
    if (!IS_OF_INTEREST[opcode]) continue;
    if (opcode !== CALL) {
      if ((view.getUint8(at) & 0xc7) !== 0x05) continue;
      at++;
    }
    // A number past 64 MiB for a call, or 1 GiB for data, is no address. One within that wraps around, and stays within.
    const spareBits = opcode === CALL ? 5 : 1;
    const number = view.getInt32(at, true);
    if ((number << spareBits) >> spareBits === number) {
      view.setInt32(at, ((number + sign * at) << spareBits) >> spareBits, true);
    }
    at += 4;
  }
  return bytes;
}
