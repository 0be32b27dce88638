import * as z from 'zod';

const turnError = z.object({ message: z.string(), codexErrorInfo: z.unknown().optional() });
const tokens = z.object({ totalTokens: z.number() });
const limitWindow = z.object({ usedPercent: z.number(), resetsAt: z.number().nullish() }).nullish();

/** The notifications of app-server that we act on. */
export const notificationSchema = z.discriminatedUnion('method', [
  z.object({ method: z.literal('turn/started'), params: z.object({ turn: z.object({ id: z.string() }) }) }),
  z.object({
    method: z.literal(['item/started', 'item/completed']),
    params: z.object({
      item: z.object({ type: z.string(), text: z.string().default(''), summary: z.array(z.string()).catch([]) }),
    }),
  }),
  z.object({ method: z.literal('item/agentMessage/delta'), params: z.object({ delta: z.string() }) }),
  z.object({
    method: z.literal('thread/tokenUsage/updated'),
    params: z.object({ turnId: z.string(), tokenUsage: z.object({ total: tokens, last: tokens }) }),
  }),
  z.object({
    method: z.literal('account/rateLimits/updated'),
    params: z.object({ rateLimits: z.object({ primary: limitWindow, secondary: limitWindow }) }),
  }),
  z.object({
    method: z.literal('turn/completed'),
    params: z.object({ turn: z.object({ status: z.string(), error: turnError.nullish() }) }),
  }),
]);

export const threadSchema = z.object({ thread: z.object({ id: z.string() }) });

export type Notification = z.infer<typeof notificationSchema>;
export type TurnError = z.infer<typeof turnError>;
