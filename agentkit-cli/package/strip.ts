// Offsets in a little-endian ELF64 file: in its header, and in each entry of its table of sections.
const HEADER = { tableAt: 0x28, sectionCount: 0x3c, namesIndex: 0x3e };
const SECTION = { type: 0x04, flags: 0x08, at: 0x18, size: 0x20 };
const SECTION_BYTES = 0x40;
const IS_LOADED = 0x2;
const TAKES_NO_ROOM = 8;

/**
 * A Linux program or addon without the debugging data and symbol names that follow its code, which are a fifth of Node.
 * `strip` does the same, but is often not installed, and knows only its own machine's architecture.
 */
export function stripped(program: Buffer): Buffer {
  const tableAt = Number(program.readBigUInt64LE(HEADER.tableAt));
  const sections = Array.from({ length: program.readUInt16LE(HEADER.sectionCount) }, (_, index) =>
    Buffer.copyBytesFrom(program, tableAt + index * SECTION_BYTES, SECTION_BYTES),
  );
  const startOf = (section: Buffer): number => Number(section.readBigUInt64LE(SECTION.at));
  const endOf = (section: Buffer): number => startOf(section) + Number(section.readBigUInt64LE(SECTION.size));

  const kept = sections.slice(0, sections.findLastIndex((each) => each.readUInt32LE(SECTION.flags) & IS_LOADED) + 1);
  const end = Math.max(...kept.filter((each) => each.readUInt32LE(SECTION.type) !== TAKES_NO_ROOM).map(endOf));
  const names = sections[program.readUInt16LE(HEADER.namesIndex)] as Buffer;
  const nameBytes = program.subarray(startOf(names), endOf(names));
  names.writeBigUInt64LE(BigInt(end), SECTION.at);

  const padding = Buffer.alloc(-endOf(names) & 7);
  const result = Buffer.concat([program.subarray(0, end), nameBytes, padding, ...kept, names]);
  result.writeBigUInt64LE(BigInt(endOf(names) + padding.length), HEADER.tableAt);
  result.writeUInt16LE(kept.length + 1, HEADER.sectionCount);
  result.writeUInt16LE(kept.length, HEADER.namesIndex);
  return result;
}
