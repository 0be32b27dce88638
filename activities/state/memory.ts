import { appendFileSync, existsSync, fstatSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { digest } from '../../client/digest.ts';
import { isUtf8Text } from '../../client/os/is-text.ts';
import { readBytes, withFile } from '../../client/os/json-lines.ts';
import type { MemoryPage } from '../../domain/agent/presence.ts';
import { searchable, wordsOf } from '../../domain/cards/view.ts';
import { NotFoundError, TooLargeError } from '../../domain/errors.ts';
import { oneLine } from '../../domain/text.ts';

const LESSON_CHARACTERS = 600;
const LATEST_CHARACTERS = 6000;
const PINNED_CHARACTERS = 2000;
const MOST_BYTES_A_CHARACTER = 3;
const LARGEST_LISTED_MB = 64;
const HEADING = /^## \d{4}-\d\d-\d\d/m;
const BOM_BYTES = '\xef\xbb\xbf';

/** `memory.md`. Runs only ever append, in one write, so a person's editor can share it. Pruning takes turns with them. */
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
          .replace(/\r\n?/g, '\n');
      const from = Math.max(0, size - LATEST_CHARACTERS * MOST_BYTES_A_CHARACTER);
      const ending = read(from, LATEST_CHARACTERS);
      if (from === 0 && ending.length <= LATEST_CHARACTERS) return ending.trim();

      const pinned = read(0, PINNED_CHARACTERS).split(HEADING, 1)[0]?.slice(0, PINNED_CHARACTERS);
      const latest = ending.slice(-LATEST_CHARACTERS);
      return `${pinned?.trim()}\n\n${latest.slice(Math.max(0, latest.search(HEADING)))}`.trim();
    });
  }

  /** Runs go on regardless, since notes that are partly unreadable are no reason to stop. */
  warnings(): string[] {
    if (this.isTooLarge()) return [this.tooLarge()];
    return isUtf8Text(this.bytes())
      ? []
      : [`${this.path} is not UTF-8, so the model sees it garbled. Save it as UTF-8.`];
  }

  /** Keeps a reflect step's reply, once for each run. */
  async learn(run: string, reply: string): Promise<void> {
    // One line with no leading #, so that a lesson cannot pose as another entry.
    const lesson = oneLine(reply, LESSON_CHARACTERS).replace(/^[#\s]+/, '');
    if (/^[\s"'`*_.]*(nothing[\s"'`*_.!]*)?$/i.test(lesson)) return;
    const known = this.recall();
    if (known.includes(`(run ${run})`) || known.split('\n').includes(lesson)) return;
    const day = new Date().toISOString().slice(0, 10);
    await this.inTurn(() => appendFileSync(this.path, `\n## ${day} (run ${run})\n${lesson}\n`, { mode: 0o600 }));
  }

  /** The newest lessons that have all the words of `q`. */
  page({ q = '', limit }: { q?: string; limit: number }): MemoryPage {
    const [pinned = '', ...entries] = this.sections().map(decode);
    const words = wordsOf(q);
    const matching = entries.filter((entry) => words.every((word) => searchable(entry).includes(word)));
    const lessons = matching.slice(-limit).map((entry) => {
      const [heading = '', ...lines] = entry.split(/\r\n?|\n/);
      return { id: idOf(entry), heading: heading.slice('## '.length), text: lines.join('\n').trim() };
    });
    return { pinned: pinned.trim(), lessons: lessons.reverse(), total: matching.length };
  }

  /** Leaves every other byte as it is. */
  forget(id: string): Promise<void> {
    return this.inTurn(() => {
      const [pinned, ...entries] = this.sections();
      const kept = entries.filter((entry) => idOf(decode(entry)) !== id);
      if (kept.length === entries.length) throw new NotFoundError('That lesson is no longer in the memory.');
      writeFileAtomic.sync(this.path, pinned + kept.join(''), 'latin1');
    });
  }

  /** With one character for each byte, so that what is written back is what was read, in any encoding. */
  private sections(): [pinned: string, ...lessons: string[]] {
    if (this.isTooLarge()) throw new TooLargeError(this.tooLarge());
    const text = this.bytes().toString('latin1');
    const mark = text.startsWith(BOM_BYTES) ? BOM_BYTES : '';
    const [first = '', ...rest] = text.slice(mark.length).split(new RegExp(`(?=${HEADING.source})`, 'm'));
    return HEADING.test(first) ? [mark, first, ...rest] : [mark + first, ...rest];
  }

  private bytes(): Buffer {
    return existsSync(this.path) ? readFileSync(this.path) : Buffer.alloc(0);
  }

  private isTooLarge(): boolean {
    return existsSync(this.path) && statSync(this.path).size > LARGEST_LISTED_MB * 1024 ** 2;
  }

  private tooLarge(): string {
    return `${this.path} is over ${LARGEST_LISTED_MB} MB, which is too long to list. Delete its older lessons.`;
  }

  private async inTurn(change: () => void): Promise<void> {
    // Its native addon is a tenth of the time that `check`, which only reads, would take.
    const { waitForLock } = await import('../../client/os/lock.ts');
    const lock = await waitForLock(join(dirname(this.path), 'memory.lock'));
    try {
      change();
    } finally {
      lock.release();
    }
  }
}

function decode(section: string): string {
  return Buffer.from(section, 'latin1').toString();
}

function idOf(entry: string): string {
  return digest(entry.trim());
}
