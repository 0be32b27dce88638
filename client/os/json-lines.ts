import { closeSync, fdatasync, fstatSync, openSync, readSync, statSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';

const NEWLINE = 0x0a;
const CHUNK_BYTES = 64 * 1024;
const flush = promisify(fdatasync);

/**
 * Appends one record before it returns, so that callers keep their order. The promise resolves once the record would
 * survive a power cut, if `durable`.
 */
export function appendLine(path: string, record: unknown, { durable }: { durable: boolean }): Promise<void> {
  const fd = openSync(path, 'a+', 0o600);
  try {
    const { size } = fstatSync(fd);
    // A crash can leave half a line behind, which must not swallow this one. If it lacks only its newline, it has been
    // read as absent, and the mark keeps it so.
    const torn = size > 0 && readBytes(fd, size - 1, size)[0] !== NEWLINE;
    writeFileSync(fd, `${torn ? ' (torn)\n' : ''}${JSON.stringify(record)}\n`);
  } catch (error) {
    closeSync(fd);
    throw error;
  }
  return (durable ? flush(fd) : Promise.resolve()).finally(() => closeSync(fd));
}

/** The whole records from a byte offset on, and the offset to go on from. Torn lines are left out. */
export function readLines<T>(path: string, from = 0): { records: T[]; next: number } {
  const bytes = withFile(path, (fd) => readBytes(fd, from, fstatSync(fd).size));
  const whole = bytes.subarray(0, bytes.lastIndexOf(NEWLINE) + 1);
  return {
    records: whole
      .toString()
      .split('\n')
      .flatMap(parse<T>),
    next: from + whole.length,
  };
}

/** Returns a function that gives the records, from any process, that it has not given before. */
export function followLines<T>(path: string, from = 0): () => T[] {
  let offset = from;
  return () => {
    const { records, next } = readLines<T>(path, offset);
    offset = next;
    return records;
  };
}

/** Records before a byte offset, last first, each with its own offset. Reads only as far back as it is asked to. */
export function* readLinesBackward<T>(path: string, before = Number.POSITIVE_INFINITY): Generator<[T, number]> {
  let start = Math.min(before, statSync(path).size);
  let unread = Buffer.alloc(0);
  while (start > 0 || unread.length > 0) {
    const cut = unread.lastIndexOf(NEWLINE);
    if (cut === -1 && start > 0) {
      const end = start;
      start = Math.max(0, end - CHUNK_BYTES);
      unread = Buffer.concat([withFile(path, (fd) => readBytes(fd, start, end)), unread]);
      continue;
    }
    for (const record of parse<T>(unread.toString('utf8', cut + 1))) yield [record, start + cut + 1];
    unread = unread.subarray(0, Math.max(cut, 0));
  }
}

export function withFile<T>(path: string, use: (fd: number) => T): T {
  const fd = openSync(path, 'r');
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}

export function readBytes(fd: number, start: number, end: number): Buffer {
  const buffer = Buffer.allocUnsafe(Math.max(0, end - start));
  return buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, start));
}

function parse<T>(line: string): T[] {
  if (!line.startsWith('{')) return [];
  try {
    return [JSON.parse(line) as T];
  } catch {
    return [];
  }
}
