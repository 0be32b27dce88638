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
  let position = 0;
  let unfinished: Uint8Array = new Uint8Array();
  for await (const chunk of chunks) {
    const bytes = position < CODE_BYTES ? Buffer.concat([unfinished, chunk]) : chunk;
    const converted = convert(bytes, position, sign);
    const finished = position + converted < CODE_BYTES ? converted : bytes.length;
    unfinished = bytes.subarray(finished);
    position += finished;
    yield bytes.subarray(0, finished);
  }
  yield unfinished;
}

/**
 * Converts in place, and returns how far it got. Both directions find the same places, because what they look at is
 * never changed, and each number is skipped whole.
 */
function convert(bytes: Uint8Array, position: number, sign: number): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const end = Math.min(bytes.length - LONGEST_INSTRUCTION + 1, CODE_BYTES - position);
  let at = 0;
  while (at < end) {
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
      view.setInt32(at, ((number + sign * (position + at)) << spareBits) >> spareBits, true);
    }
    at += 4;
  }
  return at;
}
