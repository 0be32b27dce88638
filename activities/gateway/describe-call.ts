import { isAbsolute, join } from 'node:path';
import picomatch from 'picomatch';
import * as z from 'zod';
import type { Call } from '../../domain/policy/types.ts';

const inputSchema = z
  .object({
    file_path: z.string(),
    notebook_path: z.string(),
    path: z.string(),
    pattern: z.string(),
    command: z.string(),
    url: z.string(),
  })
  .partial()
  .catch({});

/** Says in the policy's terms what a call of a built-in tool would do. */
export function describeCall(tool: string, rawInput: unknown, cwd: string): Call {
  const input = inputSchema.parse(rawInput);
  // The tools trim a path before they use it.
  const file = (tool === 'NotebookEdit' ? input.notebook_path : input.file_path)?.trim();
  const folder = input.path?.trim() || '.';
  if (tool === 'Read' && file) return { tool, kind: 'read', path: file };
  if (['Edit', 'Write', 'NotebookEdit'].includes(tool) && file) return { tool, kind: 'write', path: file };
  if (tool === 'Grep') return { tool, kind: 'search', path: folder };
  if (tool === 'Glob' && input.pattern) {
    const { base, glob } = picomatch.scan(input.pattern);
    if (!glob.includes('..')) return { tool, kind: 'search', path: isAbsolute(base) ? base : join(folder, base) };
  }
  if (tool === 'Bash' && input.command) return { tool, kind: 'shell', command: input.command, cwd };
  if (tool === 'WebFetch' && input.url) return { tool, kind: 'fetch', url: input.url };
  if (tool === 'WebSearch') return { tool, kind: 'web-search' };
  return tool.startsWith('mcp__') ? { tool, kind: 'mcp', readOnly: false } : { tool, kind: 'other' };
}
