import { z } from 'zod';

const LONGEST_READ = 20_000;
const FLAT_OBJECT = /\{(?:[^{}"]|"(?:[^"\\]|\\.)*")*\}/g;

const checkSchema = z.object({
  done: z.boolean(),
  remaining: z
    .union([z.string(), z.array(z.string()).transform((items) => items.join('\n'))])
    .nullish()
    .transform((text) => text?.trim() ?? ''),
});

export type CheckVerdict = z.infer<typeof checkSchema>;

export function readCheckVerdict(reply: string): CheckVerdict | undefined {
  return readVerdict(reply, checkSchema, (verdict) => verdict.done);
}

/** Models wrap their JSON in fences and prose. Verdicts that disagree with each other are no verdict. */
function readVerdict<T>(reply: string, schema: z.ZodType<T>, says: (verdict: T) => boolean): T | undefined {
  const verdicts = (reply.slice(-LONGEST_READ).match(FLAT_OBJECT) ?? []).flatMap((text) => {
    try {
      return [schema.parse(JSON.parse(text))];
    } catch {
      return [];
    }
  });
  return new Set(verdicts.map(says)).size === 1 ? verdicts.at(-1) : undefined;
}
