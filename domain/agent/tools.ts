import * as z from 'zod';
import { blankable, httpUrl, listOf, mapOf, refuse, scalar, TEXT_ADVICE, text } from './fields.ts';

export type ToolServer =
  | { type: 'stdio'; command: string; args: string[]; env: Record<string, string>; cwd?: string }
  | { type: 'http' | 'sse'; url: string; headers: Record<string, string> };

const TRANSPORTS = new Map<string, ToolServer['type']>([
  ['stdio', 'stdio'],
  ['http', 'http'],
  ['streamable-http', 'http'],
  ['sse', 'sse'],
]);
const ANY_SCALAR = { type: ['string', 'number', 'boolean'] };

// Node refuses a NUL for a process, and a line break for a header, with an error that quotes the value.
const exactText = scalar((value) => (value.includes('\0') ? undefined : value), TEXT_ADVICE).meta(ANY_SCALAR);
const headerValue = scalar(
  (value) => (/^[\t\x20-\x7e\xa0-\xff]*$/.test(value.trim()) ? value.trim() : undefined),
  'Write one line of ASCII text.',
).meta(ANY_SCALAR);

export const environment = mapOf(
  z.string().regex(/^[^\s=]+$/, 'Write a variable as NAME: value, with no space or "=" in its name.'),
  z.preprocess((value) => value ?? '', exactText),
  'Write one NAME: value on each line.',
);

const writtenServer = z.strictObject(
  {
    type: blankable(scalar((type) => TRANSPORTS.get(type.trim()), 'Write stdio, http or sse.').optional()).describe(
      'How to reach the server. By default stdio with a command, and http with a url.',
    ),
    command: blankable(text.optional()).describe('The program to start, without its arguments.'),
    args: listOf(exactText, 'Write a list, such as [server.js, --verbose].').describe('The arguments of the command.'),
    env: environment.describe('Variables for this server only. Secrets belong here, as "${NAME}".'),
    cwd: blankable(text.optional()).describe('The folder in which the command starts.'),
    url: blankable(httpUrl.optional()).describe('The address of a remote server.'),
    headers: mapOf(
      z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'Write a header name such as Authorization.'),
      z.preprocess((value) => value ?? '', headerValue),
      'Write one Name: value on each line.',
    ).describe('Headers for a remote server, such as Authorization: "Bearer ${TOKEN}".'),
  },
  'Write the server\'s "command" or "url" under its id.',
);

export const tools = mapOf(
  z.string(),
  writtenServer.transform(toServer),
  'Write each server under an id, such as jira: { command: jira-mcp }.',
);

function toServer(written: z.output<typeof writtenServer>, context: z.core.$RefinementCtx): ToolServer {
  const { type, command, args, env, cwd, url, headers } = written;
  const isRemote = type === 'http' || type === 'sse' || (type !== 'stdio' && command === undefined);
  const misplaced = isRemote ? { command, args, env, cwd } : { url, headers };
  // After a misspelt key, a missing command or url is the same mistake again.
  if (context.issues.length > 0) return z.NEVER;
  if (command === undefined && url === undefined) {
    return refuse(context, 'Add a "command" that starts the server, or the "url" of a remote one.');
  }
  for (const [key, value] of Object.entries(misplaced)) {
    if (Object.keys(value ?? {}).length === 0) continue;
    const takes = isRemote
      ? 'A remote server takes url and headers'
      : 'A stdio server takes command, args, env and cwd';
    refuse(context, `${takes}. Remove this key, or set another "type".`, key);
  }
  return isRemote
    ? { type: type === 'sse' ? 'sse' : 'http', url: url ?? '', headers }
    : { type: 'stdio', command: command ?? '', args, env, ...(cwd && { cwd }) };
}
