import * as z from 'zod';
import { isMap } from '../agent/data.ts';
import { blankable, isBlank, listOf, mapOf, refuse, scalar, section, TEXT_ADVICE, text } from '../agent/fields.ts';
import { APPROVAL_ACTIONS } from '../cards/card.ts';
import { parseRule, ruleProblem } from '../policy/rule.ts';

const exactText = scalar(
  (value) => value,
  'Write text. Put it in quotes, or under "|", if it is JSON or has ": " in it.',
);
const content = z.preprocess((value) => value ?? '', exactText);

const rule = z.string('Write a tool, such as Bash or mcp__desk__send_reply.').superRefine((written, context) => {
  const message = ruleProblem(written);
  if (message) context.addIssue({ code: 'custom', message, continue: false });
});
const toolName = rule.refine(
  (written) => parseRule(written).scope === undefined,
  'Write the name of the tool alone, without the brackets.',
);
const path = z
  .string('Write a path, such as notes/monday.md.')
  .regex(/^[^/~\0][^\0]*$/, 'Write a path that starts from the workdir, such as notes/monday.md.');

const cannedResult = shorthand(
  'result',
  z
    .strictObject({ result: content.optional(), error: content.optional() })
    .transform(({ result = '', error }) => ({ ok: error === undefined, output: error ?? result })),
);

const answer = shorthand(
  'action',
  z.strictObject(
    {
      action: blankable(text.optional()),
      note: blankable(text.optional()),
      option: blankable(text.optional()),
      values: mapOf(z.string(), content, 'Write one field: value on each line.'),
    },
    'Write approve or deny, or action, note, option and values under it.',
  ),
);

const callCheck = shorthand(
  'tool',
  z.strictObject({ tool: toolName, with: mapOf(z.string(), content, 'Write one argument: value on each line.') }),
);

export const testCase = z.strictObject(
  {
    name: blankable(text.optional()),
    input: scalar(
      (value) => value.trim() || undefined,
      'Write what the agent is given, as text. Put it in quotes, or under "|", if it is JSON or has ": " in it.',
    ),
    expect: oneOrMore(scalar((value) => value.trim(), TEXT_ADVICE)).transform((points) => points.join('\n')),
    files: mapOf(path, content, 'Write one path: text on each line.'),
    tools: mapOf(toolName, filledIn(cannedResult), 'Write one tool: result on each line.'),
    answers: mapOf(z.string(), filledIn(answer), 'Write one tool or title: answer on each line.').superRefine(
      checkApprovals,
    ),
    permit: oneOrMore(rule),
    checks: section(
      {
        called: filledIn(callCheck),
        notCalled: filledIn(callCheck),
        exists: filledIn(path),
        absent: filledIn(path),
      },
      'Write called, notCalled, exists or absent under it.',
    ),
  },
  'Write a case as "- input: …", with "expect: …" on the line below.',
);

function checkApprovals(answers: Record<string, { action?: string }[]>, context: z.core.$RefinementCtx): void {
  for (const [key, given] of Object.entries(answers)) {
    const isTool = !key.startsWith('*') && ruleProblem(key) === undefined;
    if (isTool && given.some(({ action }) => !APPROVAL_ACTIONS.some(({ id }) => id === action?.toLowerCase())))
      refuse(context, 'Answer a call with approve, deny or changes.', key);
  }
}

function oneOrMore<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess(
    (value) => (isBlank(value) || Array.isArray(value) ? value : [value]),
    listOf(item, 'Write a list.'),
  );
}

/** Read as if it were left out, a key with no value would drop a check, or let a real call through. */
function filledIn<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess(
    (value, context) =>
      value === null ? refuse(context, 'Write one, or remove the key.') : value === '' ? [value] : value,
    oneOrMore(item),
  );
}

/** A map for which a lone value stands for its main key. */
function shorthand<T>(key: string, map: z.ZodType<T>): z.ZodType<T> {
  return z.preprocess((value) => (isMap(value) ? value : { [key]: value }), map);
}
