import { newId, ruleName, type Said, servedAs, textsOf, type Wire } from './wire.ts';

interface Request {
  messages: { role: string; content?: string | { text?: string }[] }[];
  tools?: { function: { name: string } }[];
}

/** OpenAI's Chat Completions API, as opencode speaks it: an MCP tool is `<server>_<tool>`, and errors are not marked. */
export const chat: Wire = {
  hear(body) {
    const { messages, tools = [] } = JSON.parse(body) as Request;
    return {
      said: messages.flatMap(({ role, content }): Said[] => {
        if (role === 'tool') return [{ result: { text: textsOf(content).join('\n'), isError: false } }];
        return role === 'user' ? textsOf(content).map((text) => ({ text })) : [];
      }),
      tools: tools.map(({ function: { name } }) =>
        name.replace(/^(.+?)_(.+)$/, (_, server, tool) => ruleName(server, tool)),
      ),
    };
  },

  async *stream({ thinking, words = [], calls }) {
    const tool_calls = calls.map(({ tool, input }, index) => {
      const served = servedAs(tool);
      const name = served ? `${served.server}_${served.name}` : tool;
      return { index, id: newId('call'), type: 'function', function: { name, arguments: JSON.stringify(input) } };
    });
    const usage = { prompt_tokens: 1000, completion_tokens: 100, total_tokens: 1100 };
    yield { choices: [{ index: 0, delta: { role: 'assistant', reasoning_content: thinking } }] };
    for await (const content of words) yield { choices: [{ index: 0, delta: { content } }] };
    yield {
      choices: [{ index: 0, delta: { tool_calls }, finish_reason: calls.length ? 'tool_calls' : 'stop' }],
      usage,
    };
    yield '[DONE]';
  },
};
