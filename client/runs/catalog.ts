import { statSync } from 'node:fs';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { searchable, wordsOf } from '../../domain/cards/view.ts';
import { type ChatRow, isOpen, type RunRow } from '../../domain/run/listing.ts';
import { endOf, type RunStatus, summarize } from '../../domain/run/summary.ts';
import { oneLine } from '../../domain/text.ts';
import type { IndexEntry, RunStore } from './store.ts';

const SHOWN_CHARACTERS = 200;
const SEARCHED_CHARACTERS = 1000;
const LONGEST_TURN_MS = 10;

export interface RunFilter {
  /** Words or parts of words, all of which must be in the run's id, source, input, result or reason. */
  q?: string;
  status?: RunStatus;
  /** One of the owner's chats. */
  conversation?: string;
  /** Only runs whose `placeOf` is before this. */
  before?: string;
}

interface Known {
  row: RunRow;
  text: string;
  bytes: number;
}

/** Finds an agent's runs. A log is read only when a search gets as far as it, and an ended run's only once. */
export class RunCatalog {
  private readonly entries = new Map<string, IndexEntry>();
  private readonly known = new Map<string, Known>();
  private newestFirst: IndexEntry[] = [];
  private offset = 0;
  private readonly agent: string;
  private readonly store: RunStore;

  constructor(agent: string, store: RunStore) {
    this.agent = agent;
    this.store = store;
  }

  /** Newest first. */
  async find({ q = '', status, conversation, before }: RunFilter, limit: number): Promise<RunRow[]> {
    const words = wordsOf(q);
    const open = status && isOpen({ status }) ? new Set(this.store.openIds()) : undefined;
    const found: RunRow[] = [];
    let turnBegan = performance.now();
    for (const entry of this.index()) {
      if (found.length === limit) break;
      if (before !== undefined && placeOf({ id: entry.id, startedAt: entry.t }) >= before) continue;
      if ((conversation !== undefined && entry.chat !== conversation) || open?.has(entry.id) === false) continue;
      const run = this.read(entry.id);
      if (run && (!status || run.row.status === status) && words.every((word) => run.text.includes(word)))
        found.push(run.row);
      if (performance.now() - turnBegan < LONGEST_TURN_MS) continue;
      // The same process is at work on runs.
      await yieldTurn();
      turnBegan = performance.now();
    }
    return found;
  }

  /** The owner's chats, the one with the latest message first. */
  chats(limit: number): ChatRow[] {
    const chats = new Map<string, IndexEntry[]>();
    for (const entry of this.index()) {
      if (entry.chat === undefined) continue;
      if (chats.size < limit && !chats.has(entry.chat)) chats.set(entry.chat, []);
      chats.get(entry.chat)?.push(entry);
    }
    const open = new Set(this.store.openIds());
    return [...chats].flatMap(([id, runs]) => {
      const [last] = runs as [IndexEntry];
      const first = this.read((runs.at(-1) ?? last).id);
      const current = this.read((runs.findLast((run) => open.has(run.id)) ?? last).id);
      if (!first || !current) return [];
      return { id, agent: this.agent, title: first.row.input, lastAt: last.t, status: current.row.status };
    });
  }

  private index(): IndexEntry[] {
    const { records, next } = this.store.readIndex(this.offset);
    this.offset = next;
    for (const entry of records) this.entries.set(entry.id, entry);
    if (records.length > 0)
      this.newestFirst = [...this.entries.values()].sort((a, b) => (a.t + a.id < b.t + b.id ? 1 : -1));
    return this.newestFirst;
  }

  private read(id: string): Known | undefined {
    const known = this.known.get(id);
    if (known && !isOpen(known.row)) return known;
    const bytes = statSync(this.store.logPath(id), { throwIfNoEntry: false })?.size ?? 0;
    if (bytes === known?.bytes) return known;
    const history = this.store.find(id);
    if (!history) return undefined;

    const { input, result, reason, ...summary } = summarize(id, history);
    const row: RunRow = {
      ...summary,
      agent: this.agent,
      input: oneLine(input, SHOWN_CHARACTERS),
      result: result && oneLine(result, SHOWN_CHARACTERS),
      reason: reason && oneLine(reason, SHOWN_CHARACTERS),
      ms: endOf(history)?.ms,
    };
    const parts = [id, row.source, input, result, reason].map((part) => part?.slice(0, SEARCHED_CHARACTERS));
    // Cloned, because a slice of a string keeps all of it in memory.
    this.known.set(id, structuredClone({ row, text: searchable(parts.join('\n')), bytes }));
    return this.known.get(id);
  }
}

/** Sorts runs by time, also across agents, and serves as a list's cursor. */
export function placeOf({ startedAt, id }: Pick<RunRow, 'startedAt' | 'id'>): string {
  return `${startedAt}_${id}`;
}
