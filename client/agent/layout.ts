import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseDocument } from 'yaml';
import { isMap, valueAt } from '../../domain/agent/data.ts';
import { type Agent, loadAgent } from './load.ts';
import { readText } from './read-text.ts';
import { SPEC_NAMES } from './spec-file.ts';

type Layout = Pick<Agent, 'workdir' | 'watched' | 'definitionFiles'> & { name: string };

/** Where an agent's definition and its work lie, even if its spec does not load. */
export function layoutOf(folder: string): Layout {
  try {
    const agent = loadAgent(folder);
    return { ...agent, name: agent.spec.name };
  } catch {
    return guessLayout(folder);
  }
}

/** From as much of a broken spec as can be read. */
function guessLayout(folder: string): Layout {
  const definitionFiles = [...SPEC_NAMES, 'instructions.md', 'tests.yaml'].map((name) => join(folder, name));
  const source = readText(definitionFiles.find(existsSync) ?? folder);
  const written = 'text' in source ? readLeniently(source.text) : undefined;
  const places = (values: unknown[]): string[] =>
    values.flatMap((value) => (typeof value === 'string' && value ? resolve(folder, value) : []));
  const triggers = [valueAt(written, ['triggers'])].flat().filter(isMap);
  return {
    name: '[a-z0-9-]+',
    workdir: places([valueAt(written, ['workdir'])])[0] ?? join(folder, 'work'),
    watched: places(triggers.map((trigger) => trigger.watch)),
    definitionFiles,
  };
}

function readLeniently(text: string): unknown {
  try {
    return parseDocument(text, { logLevel: 'silent' }).toJS();
  } catch {
    return undefined;
  }
}
