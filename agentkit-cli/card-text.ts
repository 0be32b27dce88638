import { stringify } from 'yaml';
import type { Card, CardState } from '../domain/cards/card.ts';
import { describeSettlement } from '../domain/cards/view.ts';
import { plural } from '../domain/text.ts';
import { localTime } from './output.ts';

/** A whole card for a terminal, with nothing cut off. */
export function cardText(card: Card & Partial<CardState>): string {
  const { status, settledAt: at, decision, outcome } = card;
  const call = card.cutOff ?? (card.tool ? { tool: card.tool, input: card.call?.input } : undefined);
  const list = <Item>(
    heading: string,
    items: Item[] | undefined,
    line: (item: Item, index: number) => string,
  ): string | undefined =>
    items?.length ? `${heading}\n${items.map((item, index) => `  ${line(item, index)}`).join('\n')}` : undefined;
  const facts = [
    card.id,
    card.type,
    card.priority,
    `from ${card.agent}`,
    card.run && `run ${card.run}`,
    card.revises && `revises ${card.revises}`,
  ];
  return [
    `${card.title}\n${facts.filter(Boolean).join(' · ')}`,
    !card.tool && card.description,
    call && `${call.tool}\n${fields(call.input)}`,
    card.reportContent,
    card.evaluation && `Evaluator: PASS. ${card.evaluation.reasons}`,
    card.metadata && `Metadata\n${fields(card.metadata)}`,
    list('Attachments', card.attachments, ({ name, bytes }, index) => `${index}  ${name} (${plural(bytes, 'byte')})`),
    list(
      'Options',
      card.options,
      ({ id, label, description }) => `${id}: ${label}${description ? `. ${description}` : ''}`,
    ),
    list(
      'Form',
      card.inputs,
      ({ name, label, type, required, choices }) =>
        `${name}: ${label} (${choices?.join(' | ') ?? type}${required ? ', required' : ''})`,
    ),
    list('Actions', card.actions, ({ id, label }) => `${id}: ${label}`),
    !at && card.expiresAt && `Expires ${localTime(card.expiresAt)}`,
    at &&
      status &&
      status !== 'pending' &&
      `It was ${describeSettlement({ status, at, decision })}.${decision?.note ? `\nNote: ${decision.note}` : ''}`,
    card.sending && `That answer is on its way to ${card.agent}, whose own card decides.`,
    card.unused && `The answer "${card.unused.action}" that ${card.unused.by} gave here was not used.`,
    card.remote?.refusal && `The last answer could not be used. ${card.remote.refusal}`,
    decision?.input && `Edited to\n${fields(decision.input)}`,
    outcome && `Outcome: ${outcome.status.replace('_', ' ')}. ${outcome.detail}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** What would be stripped for safety is spelt out instead: the owner approves exactly what is sent. */
function fields(value: unknown): string {
  return stringify(value, { lineWidth: 0 })
    .replace(/\p{Cf}/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`)
    .trimEnd()
    .replace(/^/gm, '  ');
}
