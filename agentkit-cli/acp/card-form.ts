import type { ElicitationPropertySchema, ElicitationSchema } from '@agentclientprotocol/sdk';
import type { Card, Choice, Field } from '../../domain/cards/card.ts';

// A field's name starts with a letter, so these cannot clash with one.
const ACTION = '_action';
const OPTION = '_option';
const NOTE = '_note';

/** A card's options, fields and buttons as one ACP form. */
export function formFor({ actions, options, inputs = [] }: Card): ElicitationSchema {
  const hasButtons = actions.length > 1;
  return {
    type: 'object',
    properties: {
      ...(options && { [OPTION]: oneOf('Option', options) }),
      ...Object.fromEntries(inputs.map((field) => [field.name, propertyFor(field)])),
      ...(hasButtons && { [ACTION]: oneOf('Answer', actions) }),
      [NOTE]: { type: 'string', title: 'A note for the agent' },
    },
    required: [
      ...(options ? [OPTION] : []),
      ...inputs.filter(({ required }) => required).map(({ name }) => name),
      ...(hasButtons ? [ACTION] : []),
    ],
  };
}

export function answerIn({ inputs }: Card, filledIn: Record<string, unknown>): unknown {
  const { [ACTION]: action, [OPTION]: option, [NOTE]: note, ...values } = filledIn;
  return { action, option, note, values: inputs && values };
}

function oneOf(title: string, choices: Choice[]): ElicitationPropertySchema {
  return { type: 'string', title, oneOf: choices.map(({ id, label }) => ({ const: id, title: label })) };
}

function propertyFor({ type, label: title, choices }: Field): ElicitationPropertySchema {
  if (type === 'number' || type === 'boolean') return { type, title };
  return { type: 'string', title, enum: choices, format: type === 'date' ? 'date' : undefined };
}
