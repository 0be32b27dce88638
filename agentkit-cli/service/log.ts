import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { createStream, type RotatingFileStream } from 'rotating-file-stream';
import { clip } from '../../domain/text.ts';

/** Starts the line that follows a crash. */
export const ENDED = '[service] agentkit';
const LONGEST_LINE = 100_000;

/** Keeps 5 MB in the file and the 5 MB before in `<file>.1`, for their owner alone, as sign-in links go there. */
export class ServiceLog {
  private stream: RotatingFileStream | undefined;
  private readonly file: string;

  constructor(file: string) {
    this.file = file;
  }

  /** Never rejects: a full disk costs lines, and does not stop the agent. */
  write(line: string): Promise<void> {
    // A line of --json has its own time.
    const stamp = line.startsWith('{"time"') ? '' : `${new Date().toISOString()} `;
    return new Promise((done) => this.opened().write(`${stamp}${clip(line, LONGEST_LINE)}\n`, () => done()));
  }

  close(): Promise<void> {
    return new Promise((done) => this.opened().end(done));
  }

  private opened(): RotatingFileStream {
    if (this.stream?.writable) return this.stream;
    const { file } = this;
    const name = (index: number | null): string => (index ? `${basename(file)}.${index}` : basename(file));
    this.stream = createStream(name, { path: dirname(file), size: '5M', rotate: 1, mode: 0o600 })
      .on('open', () => chmodSync(file, 0o600))
      .on('error', (error) => process.stderr.write(`agentkit: Cannot write ${file}: ${error.message}\n`));
    return this.stream;
  }
}

/** The log's whole lines from `since` on, without their times. */
export function linesSince(file: string, since = ''): string[] {
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  return lines.flatMap((line) => {
    const [, time = '', text = ''] = /^(?:\{"time":")?(\d{4}-[\dT:.-]+Z) ?(.*)/.exec(line) ?? [];
    return time && time >= since ? [line.startsWith('{') ? line : text] : [];
  });
}
