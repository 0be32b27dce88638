import * as z from 'zod';

const prose = z
  .union([z.string(), z.array(z.string()).transform((items) => items.join('\n'))])
  .nullish()
  .transform((text) => text?.trim() ?? '');
const checkSchema = z.object({ done: z.boolean(), remaining: prose });

export type CheckVerdict = z.infer<typeof checkSchema>;

export function readCheckVerdict(reply: string): CheckVerdict | undefined {
  return readVerdict(reply, checkSchema);
}

/** A verdict that stands in what was `judged` is the agent's own, which the judge has only quoted. */
export function readEvaluation(reply: string, judged: string): { pass: boolean; reasons: string } | undefined {
  if (judged.includes(objectIn(reply))) return undefined;
  const evaluation = readVerdict(reply, z.object({ verdict: z.enum(['PASS', 'FAIL']), reasons: prose }));
  return evaluation && { pass: evaluation.verdict === 'PASS', reasons: evaluation.reasons };
}

/** Models wrap their JSON in fences and prose, which is fine. A reply with two objects in it is no verdict. */
function readVerdict<T>(reply: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(objectIn(reply)));
  } catch {
    return undefined;
  }
}

function objectIn(reply: string): string {
  return reply.slice(reply.indexOf('{'), reply.lastIndexOf('}') + 1);
}
