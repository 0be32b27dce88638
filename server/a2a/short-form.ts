import * as z from 'zod';

const call = z.looseObject({ params: z.looseObject({}).default({}) });
const sending = z.looseObject({
  message: z.looseObject({
    messageId: z.string().default(() => crypto.randomUUID()),
    role: z.string().default('user'),
    parts: z.array(z.looseObject({}).transform((part) => ({ kind: part.type, ...part }))),
  }),
  configuration: z.looseObject({ blocking: z.boolean().default(true) }).optional(),
});

/**
 * Fills in what clients of the original agentkit leave out of a 0.3 call, and what they mark by `type` rather than
 * `kind`. A call that is wrong in any other way goes on as it came, for the SDK to refuse.
 */
export function inFullForm(body: Record<string, unknown>): Record<string, unknown> {
  const { data } = call.safeParse(body);
  return data ? { ...data, params: sending.safeParse(data.params).data ?? data.params } : body;
}
