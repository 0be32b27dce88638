import { stripVTControlCharacters } from 'node:util';
import { withoutControls } from '../domain/text.ts';
import type { Fields, Log } from '../worker/log.ts';
import { withOwnName } from './own-command.ts';

/** Text from models and tools must not move the cursor, retitle the window or reorder what a person reads. */
export function printable(text: string): string {
  return withoutControls(stripVTControlCharacters(text));
}

/** For people. Data for programs goes through `printJson`, or straight to stdout. */
export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value)}\n`);
}

export function printTable(rows: string[][]): void {
  const widths =
    rows[0]?.map((_, column) => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0)) ?? [];
  for (const row of rows)
    print(
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    );
}

export function localTime(iso: string): string {
  // Swedish is the locale that writes 2027-01-02 09:30.
  return new Date(iso).toLocaleString('sv', { dateStyle: 'short', timeStyle: 'short' });
}

export function stderrLog({ json = false }: { json?: boolean } = {}): Log {
  const writer =
    (level: string) =>
    (said: string, fields?: Fields): void => {
      const message = withOwnName(said);
      const line = json
        ? JSON.stringify({ time: new Date().toISOString(), level, message, ...fields })
        : `[agentkit] ${level === 'warn' ? 'warning: ' : ''}${printable(message)}`;
      process.stderr.write(`${line}\n`);
    };
  return { info: writer('info'), warn: writer('warn') };
}
