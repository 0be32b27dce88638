import { appendFileSync, existsSync, fstatSync } from 'node:fs';
import { join } from 'node:path';
import { readBytes, withFile } from '../../client/os/json-lines.ts';
import { oneLine } from '../../domain/text.ts';

const LESSON_CHARACTERS = 600;
const LATEST_CHARACTERS = 6000;
const PINNED_CHARACTERS = 2000;
const MOST_BYTES_A_CHARACTER = 3;
const HEADING = /^## \d{4}-\d\d-\d\d/m;

/** `memory.md`. We only ever append, in one write, so runs and a person's editor can share it without a lock. */
export class Memory {
  private readonly path: string;

  constructor(stateFolder: string) {
    this.path = join(stateFolder, 'memory.md');
  }

  /** What the owner wrote above the first lesson, and the latest lessons. It costs the same however long the file is. */
  recall(): string {
    if (!existsSync(this.path)) return '';
    return withFile(this.path, (fd) => {
      const { size } = fstatSync(fd);
      const read = (start: number, characters: number): string =>
        new TextDecoder()
          .decode(readBytes(fd, start, start + characters * MOST_BYTES_A_CHARACTER))
          .replaceAll('\r', '');
      const from = Math.max(0, size - LATEST_CHARACTERS * MOST_BYTES_A_CHARACTER);
      const ending = read(from, LATEST_CHARACTERS);
      if (from === 0 && ending.length <= LATEST_CHARACTERS) return ending.trim();

      const pinned = read(0, PINNED_CHARACTERS).split(HEADING, 1)[0]?.slice(0, PINNED_CHARACTERS);
      const latest = ending.slice(-LATEST_CHARACTERS);
      return `${pinned?.trim()}\n\n${latest.slice(Math.max(0, latest.search(HEADING)))}`.trim();
    });
  }

  /** Keeps a reflect step's reply, once for each run. */
  learn(run: string, reply: string): void {
    // One line with no leading #, so that a lesson cannot pose as another entry.
    const lesson = oneLine(reply, LESSON_CHARACTERS).replace(/^[#\s]+/, '');
    if (/^[\s"'`*_.]*(nothing[\s"'`*_.!]*)?$/i.test(lesson)) return;
    const known = this.recall();
    if (known.includes(`(run ${run})`) || known.split('\n').includes(lesson)) return;
    const day = new Date().toISOString().slice(0, 10);
    appendFileSync(this.path, `\n## ${day} (run ${run})\n${lesson}\n`, { mode: 0o600 });
  }
}
