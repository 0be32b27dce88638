import type { ToolUse } from '../run/ledger.ts';
import { clip } from '../text.ts';
import { inBrief } from './brief.ts';
import { APPROVAL_ACTIONS, type Card } from './card.ts';

export const HAPPENED = 'happened';
export const RUN_AGAIN = 'again';
const LONGEST_SHOWN_INPUT = 60_000;

/** A card before it is given its identity and its time. */
export type Draft = Omit<Card, 'id' | 'agent' | 'role' | 'run' | 'createdAt' | 'expiresAt'>;

export function approvalDraft(
  { tool, input }: ToolUse,
  rules: string[],
  inputSchema: object = schemaLike(input),
): Draft {
  return {
    type: 'approval_needed',
    priority: 'high',
    title: `Approve ${toolLabel(tool)}?`,
    description: inBrief(input),
    actions: APPROVAL_ACTIONS,
    tool,
    call: { input, inputSchema, rules },
  };
}

export function unknownOutcomeDraft({ call, tool, input }: ToolUse & { call: string }): Draft {
  const json = JSON.stringify(input);
  return {
    type: 'decision_required',
    priority: 'urgent',
    title: `Outcome unknown: ${toolLabel(tool)}`,
    description: `This call was cut off, so it may or may not have taken effect. Look, and say what to do. ${inBrief(input)}`,
    actions: [
      { id: HAPPENED, label: 'It happened', style: 'primary' },
      { id: RUN_AGAIN, label: 'Run it again', style: 'secondary' },
      { id: 'skip', label: 'Skip it', style: 'danger' },
    ],
    cutOff: { call, tool, input: json.length > LONGEST_SHOWN_INPUT ? clip(json, LONGEST_SHOWN_INPUT) : input },
  };
}

function toolLabel(tool: string): string {
  return tool.replace(/^mcp__(.+?)__/, '$1: ');
}

/** An engine does not tell us its own tools' schemas, so an edit must keep to the arguments and types of the original. */
function schemaLike(input: unknown): object {
  const entries = Object.entries(Object(input));
  const typeOf = (value: unknown): string => (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);
  return {
    type: 'object',
    properties: Object.fromEntries(entries.map(([name, value]) => [name, { type: typeOf(value) }])),
    required: entries.map(([name]) => name).filter((name) => name !== 'description' && name !== 'timeout'),
    additionalProperties: false,
  };
}
