import { newId, ruleName, type Said, servedAs, textsOf, type Wire } from './wire.ts';

interface Tool {
  type: string;
  name?: string;
  tools?: Tool[];
}

interface Item {
  type: string;
  role?: string;
  content?: { text?: string }[];
  output?: string | { text?: string }[];
  tools?: Tool[];
}

/** OpenAI's Responses API, as Codex speaks it. It does not say whether a result is an error. */
export const responses: Wire = {
  hear(body) {
    const { input, tools = [] } = JSON.parse(body) as { input: Item[]; tools?: Tool[] };
    // A code-mode model gets its tools among the input.
    return {
      said: input.flatMap(saidIn),
      tools: [...tools, ...input.flatMap((item) => item.tools ?? [])].flatMap(namesOf),
    };
  },

  async *stream({ thinking, words, calls }) {
    const id = newId('resp');
    yield { type: 'response.created', response: { id } };
    if (thinking) {
      const summary = [{ type: 'summary_text', text: thinking }];
      yield { type: 'response.output_item.done', item: { type: 'reasoning', id: newId('rs'), summary } };
    }
    if (words) {
      const message = { type: 'message', role: 'assistant', id: newId('msg') };
      yield { type: 'response.output_item.added', item: { ...message, content: [] } };
      let text = '';
      for await (const delta of words) {
        text += delta;
        yield { type: 'response.output_text.delta', delta };
      }
      yield { type: 'response.output_item.done', item: { ...message, content: [{ type: 'output_text', text }] } };
    }
    for (const { tool, input } of calls) yield { type: 'response.output_item.done', item: callOf(tool, input) };
    const usage = { input_tokens: 1000, output_tokens: 100, total_tokens: 1100 };
    yield { type: 'response.completed', response: { id, usage } };
  },
};

function saidIn({ type, role, content, output }: Item): Said[] {
  if (role === 'user') return textsOf(content).map((text) => ({ text }));
  if (!type.endsWith('call_output')) return [];
  const text = textsOf(output).join('\n');
  return [{ result: { text: text.replace(/^Wall time: .*\nOutput:\n/, ''), isError: false } }];
}

function namesOf({ type, name = type, tools }: Tool): string[] {
  const inner = tools?.flatMap(namesOf) ?? [name];
  return name.startsWith('mcp__') ? inner.map((tool) => ruleName(name.slice('mcp__'.length), tool)) : inner;
}

function callOf(tool: string, input: unknown): object {
  const call_id = newId('call');
  if (typeof input === 'string') return { type: 'custom_tool_call', call_id, name: tool, input };
  const served = servedAs(tool);
  const name = served ? { namespace: `mcp__${served.server}`, name: served.name } : { name: tool };
  return { type: 'function_call', call_id, ...name, arguments: JSON.stringify(input) };
}
