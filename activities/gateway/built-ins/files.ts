import { isUtf8 } from 'node:buffer';
import { mkdir, readFile, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import * as z from 'zod';
import { builtIn, withinLimit } from './built-in.ts';

const LARGEST_FILE_MB = 32;

const file_path = z.string().min(1).describe('Absolute, or relative to the working folder.');

export const read = builtIn({
  description: 'Reads a text file.',
  input: z.object({
    file_path,
    offset: z.number().min(0).optional().describe('The first line to read, counted from 1.'),
    limit: z.number().min(1).optional().describe('How many lines to read.'),
  }),
  readOnly: true,
  async run({ offset, limit }, { target }) {
    const lines = (await readText(target)).split('\n').slice((offset || 1) - 1);
    return withinLimit(lines.slice(0, limit).join('\n'), 'Read on with offset.') || 'There is nothing there.';
  },
});

export const write = builtIn({
  description: 'Creates or replaces a file, and any folders above it.',
  input: z.object({ file_path, content: z.string() }),
  readOnly: false,
  async run({ content }, { target }) {
    // Opening a pipe would wait for ever.
    if ((await stat(target).catch(() => undefined))?.isFile() === false) throw new Error(`${target} is not a file.`);
    await mkdir(dirname(target), { recursive: true });
    await writeFile(target, content);
    return `Wrote ${target}.`;
  },
});

export const edit = builtIn({
  description: 'Replaces exact text in a file. old_string must occur once, unless replace_all is set.',
  input: z.object({
    file_path,
    old_string: z.string().min(1),
    new_string: z.string(),
    replace_all: z.boolean().optional(),
  }),
  readOnly: false,
  async run({ old_string, new_string, replace_all }, { target }) {
    const parts = (await readText(target)).split(old_string);
    if (parts.length === 1)
      throw new Error(`old_string is not in ${target}. Read the file, and copy the text exactly.`);
    if (parts.length > 2 && !replace_all)
      throw new Error(`old_string occurs ${parts.length - 1} times. Give more of the text, or set replace_all.`);
    await writeFile(target, parts.join(new_string));
    return `Edited ${target}.`;
  },
});

async function readText(path: string): Promise<string> {
  const stats = await stat(path);
  if (!stats.isFile()) throw new Error(`${path} is not a file.`);
  if (stats.size > LARGEST_FILE_MB * 2 ** 20)
    throw new Error(`${path} is over ${LARGEST_FILE_MB} MB. Search it instead.`);
  const bytes = await readFile(path);
  if (!isUtf8(bytes)) throw new Error(`${path} is not UTF-8 text, which is all that this tool takes.`);
  return bytes.toString();
}
