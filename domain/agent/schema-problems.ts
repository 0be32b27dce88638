import type * as z from 'zod';
import { type KeyPath, keyName, valueAt } from './data.ts';
import { agentJsonSchema, type JsonSchema } from './json-schema.ts';
import type { Problem } from './problems.ts';
import { suggest } from './suggest.ts';
import { hasVariable } from './variables.ts';

/** Puts the schema's findings in the terms of the file as it was written. */
export function schemaProblems(
  issues: readonly z.core.$ZodIssue[],
  written: unknown,
  schema: JsonSchema = agentJsonSchema(),
): Problem[] {
  return issues.flatMap((issue): Problem[] => {
    const { path } = issue;
    if (issue.code === 'unrecognized_keys') {
      return issue.keys.map((key) => ({ path: [...path, key], message: `Unknown key. ${fixFor(key, path, schema)}` }));
    }
    const value = valueAt(written, path);
    if (value === undefined && path.length === 1) return [{ path, message: `This key is missing. ${issue.message}` }];
    if (value === null) return [{ path, message: `The value is missing. ${issue.message}` }];
    const source = hasVariable(value) ? `The value of ${value.match(/\$\{\w+\}/g)?.join(' or ')} does not fit. ` : '';
    return [{ path, message: source + issue.message }];
  });
}

function fixFor(key: string, parent: KeyPath, schema: JsonSchema): string {
  const siblings = keysAt(schema, parent);
  const sections: KeyPath[] = [[], ['loop'], ['interfaces'], ['interfaces', 'http'], ['report']];
  const home = sections.find((section) => keysAt(schema, section).includes(key));
  if (home) return home.length > 0 ? `Move it under "${keyName(home)}".` : 'Move it to the top level, unindented.';
  const meant = suggest(key, siblings);
  return meant ? `Did you mean "${meant}"?` : `Remove it, or write one of: ${siblings.join(', ')}.`;
}

function keysAt(root: JsonSchema, path: KeyPath): string[] {
  const schema = path.reduce<unknown>(
    (parent, key) =>
      valueAt(parent, ['properties', key]) ?? valueAt(parent, ['items']) ?? valueAt(parent, ['additionalProperties']),
    root,
  );
  return Object.keys(valueAt(schema, ['properties']) ?? valueAt(schema, ['anyOf', 0, 'properties']) ?? {});
}
