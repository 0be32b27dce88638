import { lstatSync, type Stats } from 'node:fs';
import { join, relative } from 'node:path';
import { watch } from 'chokidar';
import { hasCode, messageOf } from '../../domain/errors.ts';

/** A file that has gone is remembered this much longer, so that it is known if it turns up under another name. */
const MOVE_MS = 1000;

/** One state of a file. */
export interface Sighting {
  /** Differs once the content may have changed. A move or a change of permissions leaves it alone. */
  version: string;
  /** When the file last changed in any way. */
  changedAt: number;
}

export interface FolderOptions {
  root: string;
  settleMs: number;
  isIgnored(name: string): boolean;
  warn(message: string): void;
}

/** Collects the names below a folder that need a look: at first all of them, and then those that change. */
export class FolderChanges {
  /** Resolves once every file that was there at the start has been noted. */
  readonly scanned: Promise<void>;
  readonly close: () => Promise<void>;
  private readonly pending = new Map<string, { sighting: Sighting | undefined; since: number }>();
  private readonly options: FolderOptions;

  constructor(options: FolderOptions) {
    this.options = options;
    const { root, isIgnored, warn } = options;
    const watcher = watch(root, {
      followSymlinks: false,
      atomic: false,
      ignored: (path) => path.startsWith(`${root}/`) && isIgnored(relative(root, path)),
    });
    for (const event of ['add', 'change', 'unlink'] as const)
      watcher.on(event, (path) => this.note(relative(root, path)));
    watcher.on('error', (error) => warn(messageOf(error)));
    this.scanned = new Promise((resolve) => watcher.once('ready', resolve));
    this.close = () => watcher.close();
  }

  /** The time of the oldest change that has not been dealt with. */
  get oldest(): number {
    let oldest = Date.now();
    for (const { sighting } of this.pending.values()) oldest = Math.min(oldest, sighting?.changedAt ?? oldest);
    return oldest;
  }

  note(name: string): void {
    this.pending.set(name, { sighting: this.look(name), since: performance.now() });
  }

  done(name: string, sighting: Sighting | undefined): void {
    // It may have changed again while its run was being stored.
    if (this.pending.get(name)?.sighting === sighting) this.pending.delete(name);
  }

  all(): [string, Sighting | undefined][] {
    return Array.from(this.pending, ([name, { sighting }]) => [name, sighting]);
  }

  /** The files that have stayed as they are, or stayed away, for long enough. Oldest first. */
  settled(): [string, Sighting | undefined][] {
    const settled: [string, Sighting | undefined][] = [];
    for (const [name, { sighting, since }] of this.pending) {
      if (performance.now() - since < this.options.settleMs + (sighting ? 0 : MOVE_MS)) continue;
      if (this.look(name)?.changedAt === sighting?.changedAt) settled.push([name, sighting]);
      else this.note(name);
    }
    return settled.sort(([, a], [, b]) => (a?.changedAt ?? 0) - (b?.changedAt ?? 0));
  }

  private look(name: string): Sighting | undefined {
    let stats: Stats;
    try {
      stats = lstatSync(join(this.options.root, name));
    } catch (error) {
      if (!hasCode(error, 'ENOENT', 'ENOTDIR')) this.options.warn(messageOf(error));
      return undefined;
    }
    return stats.isFile() ? { version: `${stats.size}:${stats.mtimeMs}`, changedAt: stats.ctimeMs } : undefined;
  }
}
