import * as z from 'zod';
import type { Usage } from '../../../domain/run/events.ts';
import { NOTHING_USED } from '../../../domain/run/usage.ts';

const textBlocks = z.array(z.object({ text: z.string().default('') }));
const count = z.number().default(0);
const usageByModel = z.record(
  z.string(),
  z.object({
    costUSD: count,
    inputTokens: count,
    outputTokens: count,
    cacheReadInputTokens: count,
    cacheCreationInputTokens: count,
  }),
);

const resultSchema = z.object({
  type: z.literal('result'),
  subtype: z.string(),
  is_error: z.boolean(),
  api_error_status: z.number().nullish(),
  result: z.string().nullish(),
  errors: z.array(z.string()).default([]),
  // Unlike total_cost_usd, this does not count the session's earlier turns again.
  model_usage_since_last_result: usageByModel.optional(),
  modelUsage: usageByModel.optional(),
});

/** The lines of the CLI's stream-json output that we act on. */
const messageSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('system'),
    subtype: z.string(),
    session_id: z.string().optional(),
    tools: z.array(z.string()).default([]),
    mcp_servers: z.array(z.object({ name: z.string(), status: z.string() })).default([]),
  }),
  z.object({
    type: z.literal('assistant'),
    error: z.string().nullish(),
    message: z.object({
      content: z.array(
        z.object({
          text: z.string().default(''),
          thinking: z.string().optional(),
          name: z.string().optional(),
          input: z.unknown().optional(),
        }),
      ),
    }),
  }),
  z.object({
    type: z.literal('user'),
    message: z.object({
      content: z.array(
        z.object({
          tool_use_id: z.string().optional(),
          is_error: z.boolean().optional(),
          content: z.union([z.string(), textBlocks.transform(textOf)]).default(''),
        }),
      ),
    }),
  }),
  z.object({
    type: z.literal('control_request'),
    request_id: z.string(),
    request: z.object({
      subtype: z.string(),
      tool_name: z.string().default(''),
      tool_use_id: z.string().default(''),
      input: z.looseObject({}).default({}),
    }),
  }),
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.object({ status: z.string(), resetsAt: z.number().optional() }),
  }),
  z.object({
    type: z.literal('stream_event'),
    event: z.object({
      delta: z.object({ text: z.string().optional(), thinking: z.string().optional() }).default({}),
      type: z.string(),
    }),
  }),
  // The answer to `get_usage`. No other answer matters to us.
  z.object({
    type: z.literal('control_response'),
    response: z.object({ response: z.object({ session: z.object({ model_usage: usageByModel }) }) }),
  }),
  resultSchema,
]);

export type Message = z.infer<typeof messageSchema>;
export type ControlRequest = (Message & { type: 'control_request' })['request'];
export type AssistantBlock = (Message & { type: 'assistant' })['message']['content'][number];
export type ResultMessage = z.infer<typeof resultSchema>;

export function parseMessage(line: string): Message | undefined {
  try {
    return messageSchema.safeParse(JSON.parse(line)).data;
  } catch {
    return undefined;
  }
}

function textOf(blocks: { text: string }[]): string {
  return blocks.flatMap((block) => block.text || []).join('\n');
}

export function usageOf(result: ResultMessage): Usage {
  return result.model_usage_since_last_result ? sumUsage(result.model_usage_since_last_result) : NOTHING_USED;
}

export function sumUsage(byModel: z.infer<typeof usageByModel>): Usage {
  const usage = { costUsd: 0, tokens: 0 };
  for (const model of Object.values(byModel)) {
    usage.costUsd += model.costUSD;
    usage.tokens +=
      model.inputTokens + model.outputTokens + model.cacheReadInputTokens + model.cacheCreationInputTokens;
  }
  return usage;
}
