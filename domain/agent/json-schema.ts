import * as z from 'zod';
import { agentSpec } from './spec.ts';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** The schema for editors. Draft 7, because that is what the YAML language server reads in full. */
export function agentJsonSchema(): JsonSchema {
  const schema = z.toJSONSchema(agentSpec, {
    target: 'draft-7',
    io: 'input',
    override: ({ jsonSchema }) => {
      // Only `interfaces.http` is nullable, and there null stands for a switch.
      if (jsonSchema.anyOf?.[1]?.type === 'null') jsonSchema.anyOf[1] = { type: ['boolean', 'string'] };
    },
  });
  return { ...schema, title: 'agentkit agent', patternProperties: { '^(\\$schema$|x-)': {} } };
}
