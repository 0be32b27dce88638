import * as z from 'zod';
import { agentSpec } from './spec.ts';

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** The schema for editors. Draft 7, because that is what the YAML language server reads in full. */
export function agentJsonSchema(): JsonSchema {
  const schema = z.toJSONSchema(agentSpec, {
    target: 'draft-7',
    io: 'input',
    override: ({ jsonSchema }) => {
      // The only nullable value is `interfaces.http`, where null is how the schema itself spells "off".
      const address = jsonSchema.anyOf?.[0];
      if (!address) return;
      delete jsonSchema.anyOf;
      Object.assign(jsonSchema, address, { type: ['object', 'boolean', 'string'] });
    },
  });
  return { ...schema, title: 'agentkit agent', patternProperties: { '^(\\$schema$|x-)': {} } };
}
