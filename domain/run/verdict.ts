import * as z from 'zod';

const checkSchema = z.object({
  done: z.boolean(),
  remaining: z
    .union([z.string(), z.array(z.string()).transform((items) => items.join('\n'))])
    .nullish()
    .transform((text) => text?.trim() ?? ''),
});

export type CheckVerdict = z.infer<typeof checkSchema>;

export function readCheckVerdict(reply: string): CheckVerdict | undefined {
  return readVerdict(reply, checkSchema);
}

/** Models wrap their JSON in fences and prose, which is fine. A reply with two objects in it is no verdict. */
function readVerdict<T>(reply: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(reply.slice(reply.indexOf('{'), reply.lastIndexOf('}') + 1)));
  } catch {
    return undefined;
  }
}
