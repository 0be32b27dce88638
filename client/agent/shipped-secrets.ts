import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isMap, type KeyPath, keyName } from '../../domain/agent/data.ts';
import { SERVICES } from '../../domain/agent/notify.ts';
import { readAgentKeys } from '../../domain/agent/parse.ts';
import { isSecretName } from '../../domain/agent/secrets.ts';
import { hasVariable } from '../../domain/agent/variables.ts';
import { UserError } from '../../domain/errors.ts';
import type { Agent } from './load.ts';

/** Anything shorter is a setting, or occurs by chance. */
const SHORTEST_SECRET = 8;
const WHY = 'Anyone who has the executable or the download could read it.';

/** Throws if a file that must be shipped holds a secret. */
export function refuseSecrets({ file, folder, secrets }: Agent, shipped: string[]): void {
  const { data, lineOf } = readAgentKeys(file, readFileSync(file, 'utf8'));
  const [path] = writtenSecrets(data, []);
  if (path) {
    throw new UserError(
      `${file}, line ${lineOf(path)}: ${keyName(path)} holds a secret. ${WHY} Write "\${NAME}" there, and set that variable where the agent runs.`,
    );
  }
  const values = Object.entries(secrets).filter(([, value]) => value.length >= SHORTEST_SECRET);
  for (const name of values.length > 0 ? shipped : []) {
    const content = readFileSync(join(folder, name));
    const [variable] = values.find(([, value]) => content.includes(value)) ?? [];
    if (variable) throw new UserError(`${name} holds the value of \${${variable}}. ${WHY} Take it out of that file.`);
  }
}

function writtenSecrets(data: unknown, path: KeyPath): KeyPath[] {
  if (Array.isArray(data)) return data.flatMap((item, index) => writtenSecrets(item, [...path, index]));
  if (isMap(data)) return Object.entries(data).flatMap(([key, item]) => writtenSecrets(item, [...path, key]));
  const isValue = typeof data === 'string' && data.length >= SHORTEST_SECRET && !/^[~.]*\//.test(data);
  return isValue && !hasVariable(data) && isSecretPlace(path) ? [path] : [];
}

function isSecretPlace(path: KeyPath): boolean {
  const key = String(path.at(-1));
  if (path[0] === 'triggers') return key === 'secret';
  return isSecretName(key) || (path[0] === 'notify' && SERVICES.some((service) => service === key));
}
