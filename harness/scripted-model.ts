import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';

/** What the model is asked, boiled down to what a script decides by. */
export interface Asked {
  step: string | undefined;
  /** The message that began this step. */
  message: string;
  /** The latest input in the session. */
  input: string;
  /** Results of the tools called since that message. */
  results: { text: string; isError: boolean }[];
  tools: string[];
  /** The whole request. */
  body: string;
}

interface Said {
  thinking?: string;
  text?: string;
  /** In place of `text`: written bit by bit, as fast as the pieces come. */
  pieces?: AsyncIterable<string>;
  calls?: { tool: string; input: unknown }[];
}

export type Reply =
  string | Said | { status: number; error: { type: string; message: string }; headers?: Record<string, string> };

/** Undefined falls back to a plain, successful answer for the step. */
export type Script = (asked: Asked) => Reply | undefined | Promise<Reply | undefined>;

export interface ScriptedModel {
  url: string;
  requests: Asked[];
  script: Script;
  close(): Promise<void>;
}

interface Block {
  type: string;
  text?: string;
  content?: string | Block[];
  is_error?: boolean;
}

const PLAIN_ANSWERS: Record<string, string> = {
  plan: '1. Do the work.',
  check: '{"done": true, "remaining": ""}',
  reflect: 'nothing',
};

/** Anthropic's Messages API on loopback, answered by a script. Each reply costs 1,000 tokens in and 100 out. */
export async function startScriptedModel(script: Script = () => undefined): Promise<ScriptedModel> {
  const server = createServer(async (request, response) => {
    if (!request.url?.startsWith('/v1/messages?')) return void response.writeHead(404).end();
    const body = await readText(request).catch(() => undefined);
    if (body === undefined) return;
    const asked = understand(body);
    model.requests.push(asked);
    await send(response, (await model.script(asked)) ?? PLAIN_ANSWERS[asked.step ?? ''] ?? 'The work is done.', body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const model: ScriptedModel = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests: [],
    script,
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
  return model;
}

function understand(body: string): Asked {
  const request = JSON.parse(body) as { messages: ({ role: string } & Block)[]; tools?: { name: string }[] };
  const blocks = request.messages.filter(({ role }) => role === 'user').flatMap(blocksOf);
  const start = blocks.findLastIndex((block) => block.text?.startsWith('Step: '));
  const message = blocks[start]?.text ?? '';
  const inputs = blocks.flatMap((block) => /<(input-\w+)>\n([\s\S]*)\n<\/\1>/.exec(block.text ?? '')?.[2] ?? []);
  return {
    step: /^Step: (\w+)/.exec(message)?.[1],
    message,
    input: inputs.at(-1) ?? '',
    results: blocks
      .slice(start + 1)
      .filter((block) => block.type === 'tool_result')
      .map((block) => ({
        text: blocksOf(block)
          .map(({ text }) => text ?? '')
          .join('\n'),
        isError: block.is_error === true,
      })),
    tools: request.tools?.map((tool) => tool.name) ?? [],
    body,
  };
}

function blocksOf({ content = [] }: Block): Block[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

async function send(response: ServerResponse, reply: Reply, request: string): Promise<void> {
  if (typeof reply !== 'string' && 'status' in reply) {
    response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
    response.end(JSON.stringify({ type: 'error', error: reply.error }));
    return;
  }
  const write = (event: { type: string } & Record<string, unknown>): void =>
    void response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  let index = 0;
  const block = async (
    start: object,
    parts: Iterable<string> | AsyncIterable<string>,
    type: string,
    key: string,
  ): Promise<void> => {
    write({ type: 'content_block_start', index, content_block: start });
    for await (const part of parts) write({ type: 'content_block_delta', index, delta: { type, [key]: part } });
    write({ type: 'content_block_stop', index: index++ });
  };
  const { text, calls = [], thinking, pieces }: Said = typeof reply === 'string' ? { text: reply } : reply;
  const model = /"model":"([^"]+)"/.exec(request)?.[1];
  const usage = { input_tokens: 1000, output_tokens: 0 };

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  write({
    type: 'message_start',
    message: { id: newId('msg'), type: 'message', role: 'assistant', model, content: [], usage },
  });
  if (thinking)
    await block({ type: 'thinking', thinking: '', signature: 'made-up' }, [thinking], 'thinking_delta', 'thinking');
  const words = pieces ?? (text === undefined ? undefined : [text]);
  if (words) await block({ type: 'text', text: '' }, words, 'text_delta', 'text');
  for (const { tool, input } of calls) {
    const start = { type: 'tool_use', id: newId('toolu'), name: tool, input: {} };
    await block(start, [JSON.stringify(input)], 'input_json_delta', 'partial_json');
  }
  write({
    type: 'message_delta',
    delta: { stop_reason: calls.length ? 'tool_use' : 'end_turn' },
    usage: { output_tokens: 100 },
  });
  write({ type: 'message_stop' });
  response.end();
}

function newId(prefix: string): string {
  return `${prefix}_${randomUUID().replaceAll('-', '')}`;
}
