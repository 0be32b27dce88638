import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import { describeAttachment } from '../../client/cards/attachments.ts';
import type { Draft } from '../../domain/cards/call-cards.ts';
import { isBlocking } from '../../domain/cards/card.ts';
import { CARD_LIMITS, cardContent, defaultActions } from '../../domain/cards/content.ts';
import { UserError } from '../../domain/errors.ts';
import { locate } from '../../domain/policy/places.ts';
import { judge, type Policy } from '../../domain/policy/policy.ts';
import type { StepRequest } from '../../domain/run/activities.ts';
import { parse } from '../../domain/validate.ts';
import { NO_ONE_TO_ASK, whileWaiting } from '../prompts/cards.ts';
import type { RunContext } from '../run-context.ts';
import { evaluate } from './evaluator.ts';
import { linkRevision } from './revision.ts';

export const OWN_SERVER = 'agentkit';

export const OWNER_CARD_TOOL: Tool = {
  name: 'emit_owner_card',
  description:
    "Puts a card in the owner's Inbox; use it sparingly. approval_needed, decision_required and manual_task wait for an answer, which you get after you end your turn. The others only inform. report_ready needs metadata.deliverableId and goes out only if an evaluator passes it. A tool that needs approval asks by itself: just call it.",
  inputSchema: z.toJSONSchema(cardContent, {
    io: 'input',
    // Every request carries this schema. The limits are left to the error that a card past one gets.
    override: ({ jsonSchema, path }) => {
      for (const key of [
        'minLength',
        'maxLength',
        'minItems',
        'maxItems',
        'pattern',
        'additionalProperties',
        'default',
      ])
        delete jsonSchema[key];
      if (path.at(-1) === 'expiresIn') jsonSchema.type = 'string';
    },
  }) as Tool['inputSchema'],
};

/** Gives the words for the model. Throws a UserError that the model can act on. */
export async function emitOwnerCard(
  run: RunContext,
  { turn, task }: StepRequest,
  telling: string[],
  args: unknown,
): Promise<string> {
  const { journal, desk, bench } = run;
  const { attachments: paths = [], expiresIn, ...content } = parse(cardContent, args);
  if (isBlocking(content) && !desk.canAsk) throw new UserError(NO_ONE_TO_ASK);
  if (isBlocking(content) && task.step !== 'plan' && task.step !== 'act') {
    throw new UserError('Only the plan and act steps can wait for the owner.');
  }

  const files = await readAttachments(bench.toolbox.policy, paths);
  const attachments = files.map((file, index) => describeAttachment(basename(paths[index] ?? ''), file));
  const draft: Draft = {
    ...content,
    actions: content.actions ?? defaultActions(content.type),
    ...(files.length > 0 && { attachments }),
  };
  const evaluation = content.type === 'report_ready' ? await evaluate(run, draft, files) : undefined;

  const raised = await desk.raise(linkRevision({ ...draft, evaluation }, journal.events), {
    turn,
    identity: draft,
    telling,
    expiresInMs: expiresIn,
    files,
  });
  return isBlocking(content) ? whileWaiting(raised) : `Card ${raised.card.id} is in the owner's Inbox.`;
}

async function readAttachments(policy: Policy, paths: string[]): Promise<Buffer[]> {
  const files: Buffer[] = [];
  let bytes = 0;
  for (const path of paths) {
    const verdict = judge(policy, { kind: 'read', tool: 'Read', path }, { mayChange: false });
    if (verdict.kind === 'refuse')
      throw new UserError(`attachments: you may attach only what you may read. ${verdict.reason}`);
    const [target = ''] = locate(policy.places, path).targets;
    const info = await stat(target).catch(() => undefined);
    if (!info?.isFile()) throw new UserError(`attachments: there is no file at ${path}.`);
    bytes += info.size;
    if (bytes > CARD_LIMITS.attachedBytes) throw new UserError("attachments: a card's files may hold 25 MB together.");
    files.push(await readFile(target));
  }
  return files;
}
