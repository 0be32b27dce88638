import { randomUUID } from 'node:crypto';
import type { Asked } from '../scripted-model.ts';

/** A piece of what the user's side has said, in order. */
export type Said = { text: string } | { result: Asked['results'][number] };

export type Pieces = Iterable<string> | AsyncIterable<string>;

export interface Answer {
  thinking?: string;
  words?: Pieces;
  calls: { tool: string; input: unknown }[];
}

/** One provider's API. Scripts name tools as rules do, and the wire translates. */
export interface Wire {
  hear(body: string): { said: Said[]; tools: string[] };
  /** The data of each server-sent event of the reply. */
  stream(answer: Answer, body: string): AsyncIterable<object | string>;
}

/** The MCP server and tool behind a rule's name. Undefined for a name in lower case, which is the engine's own. */
export function servedAs(tool: string): { server: string; name: string } | undefined {
  if (/^[A-Z]/.test(tool)) return { server: 'agentkit', name: tool };
  const [, server, name] = /^mcp__(.+?)__(.+)$/.exec(tool) ?? [];
  return server && name ? { server, name } : undefined;
}

export function ruleName(server: string, name: string): string {
  return server === 'agentkit' && /^[A-Z]/.test(name) ? name : `mcp__${server}__${name}`;
}

export function textsOf(content: string | { text?: string }[] | undefined): string[] {
  return typeof content === 'string' ? [content] : (content ?? []).map(({ text }) => text ?? '');
}

export function newId(prefix: string): string {
  return `${prefix}_${randomUUID().replaceAll('-', '')}`;
}
