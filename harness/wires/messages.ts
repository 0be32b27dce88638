import { newId, type Pieces, type Said, textsOf, type Wire } from './wire.ts';

interface Block {
  type: string;
  text?: string;
  content?: string | Block[];
  is_error?: boolean;
}

/** Anthropic's Messages API. */
export const messages: Wire = {
  hear(body) {
    const request = JSON.parse(body) as { messages: ({ role: string } & Block)[]; tools?: { name: string }[] };
    const blocks = request.messages.filter(({ role }) => role === 'user').flatMap(blocksOf);
    return { said: blocks.map(saidIn), tools: request.tools?.map((tool) => tool.name) ?? [] };
  },

  async *stream({ thinking, words, calls }, request) {
    let index = 0;
    async function* block(start: object, parts: Pieces, type: string, key: string): AsyncIterable<object> {
      yield { type: 'content_block_start', index, content_block: start };
      for await (const part of parts) yield { type: 'content_block_delta', index, delta: { type, [key]: part } };
      yield { type: 'content_block_stop', index: index++ };
    }
    const model = /"model":"([^"]+)"/.exec(request)?.[1];
    const usage = { input_tokens: 1000, output_tokens: 0 };
    yield {
      type: 'message_start',
      message: { id: newId('msg'), type: 'message', role: 'assistant', model, content: [], usage },
    };
    if (thinking)
      yield* block({ type: 'thinking', thinking: '', signature: 'made-up' }, [thinking], 'thinking_delta', 'thinking');
    if (words) yield* block({ type: 'text', text: '' }, words, 'text_delta', 'text');
    for (const { tool, input } of calls) {
      const start = { type: 'tool_use', id: newId('toolu'), name: tool, input: {} };
      yield* block(start, [JSON.stringify(input)], 'input_json_delta', 'partial_json');
    }
    yield {
      type: 'message_delta',
      delta: { stop_reason: calls.length ? 'tool_use' : 'end_turn' },
      usage: { output_tokens: 100 },
    };
    yield { type: 'message_stop' };
  },
};

function blocksOf({ content = [] }: Block): Block[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

function saidIn({ type, text = '', content, is_error }: Block): Said {
  return type === 'tool_result'
    ? { result: { text: textsOf(content).join('\n'), isError: is_error === true } }
    : { text };
}
