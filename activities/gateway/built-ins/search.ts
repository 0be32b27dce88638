import { readdir, stat } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import picomatch from 'picomatch';
import * as z from 'zod';
import { isHidden } from '../../../domain/policy/places.ts';
import { builtIn, type Setting, withinLimit } from './built-in.ts';
import { runCommand } from './shell.ts';

const MOST_FILES = 200_000;
const SEARCH_TIMEOUT_MS = 60_000;
/** Matching time grows as a power of their number. */
const MOST_WILDCARDS = 6;
const SKIPPED_FOLDERS = ['.git', 'node_modules'];

const path = z.string().optional().describe('Where to search. By default, the working folder.');

export const glob = builtIn({
  description: 'Lists the files that match a pattern such as **/*.md.',
  input: z.object({ pattern: z.string().min(1), path }),
  readOnly: true,
  async run({ pattern }, setting) {
    // The pattern's fixed start is part of the target.
    const matches = matcher(picomatch.scan(pattern).glob || '**');
    const files = (await filesAt(setting)).filter((file) => matches(relative(setting.target, file) || basename(file)));
    return withinLimit(files.join('\n'), 'Narrow the pattern.') || 'No files match.';
  },
});

export const grep = builtIn({
  description: 'Finds the lines that match a POSIX extended regular expression, in a file or all below a folder.',
  input: z.object({
    pattern: z.string().min(1),
    path,
    glob: z.string().optional().describe('Only files like this, such as *.md.'),
    '-i': z.boolean().optional().describe('Ignore case.'),
  }),
  readOnly: true,
  async run(input, setting) {
    const matches = matcher(input.glob?.includes('/') ? input.glob : `**/${input.glob || '*'}`);
    const files = (await filesAt(setting)).filter((file) => matches(relative(setting.target, file) || basename(file)));
    if (files.length === 0) return 'No lines match.';
    // In a process of its own, where a pattern that takes for ever can be stopped.
    const command = ['xargs', '-0', 'grep', input['-i'] ? '-EHIni' : '-EHIn', '-e', input.pattern];
    const { output } = await runCommand(command, setting, SEARCH_TIMEOUT_MS, files.join('\0'));
    return output || 'No lines match.';
  },
});

function matcher(pattern: string): (path: string) => boolean {
  if ((pattern.match(/\*+/g)?.length ?? 0) > MOST_WILDCARDS)
    throw new Error(`A pattern may have up to ${MOST_WILDCARDS} wildcards.`);
  return picomatch(pattern, { dot: true, noextglob: true });
}

/** Follows no link and enters no hidden folder, so it never leaves what the policy has judged. */
async function filesAt({ target, places, signal }: Setting): Promise<string[]> {
  if ((await stat(target)).isFile()) return [target];
  const files: string[] = [];
  const folders = [target];
  for (const folder of folders) {
    signal.throwIfAborted();
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      const path = join(folder, entry.name);
      if (isHidden(places, path)) continue;
      if (entry.isFile()) files.push(path);
      if (entry.isDirectory() && !SKIPPED_FOLDERS.includes(entry.name)) folders.push(path);
    }
    if (files.length > MOST_FILES)
      throw new Error(`${target} holds over ${MOST_FILES} files. Search a smaller folder.`);
  }
  return files.sort();
}
