import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { UserError } from '../../domain/errors.ts';

/** In the order in which a folder is searched. */
export const SPEC_NAMES = ['agent.yaml', 'agent.yml', 'agent.json'];

/** The spec file that a folder or file path stands for, in the real path of its folder. */
export function findSpecFile(reference: string): string {
  const path = resolve(reference);
  const nextStep = 'Give the folder of an agent, or make one with "agentkit init <folder>".';
  if (!existsSync(path)) throw new UserError(`${path} does not exist. ${nextStep}`);
  const file = statSync(path).isDirectory() ? SPEC_NAMES.map((name) => join(path, name)).find(existsSync) : path;
  if (!file) {
    const misnamed = readdirSync(path).find((name) => /^agents?\.(ya?ml|json)/i.test(name));
    throw new UserError(`There is no agent.yaml in ${path}. ${misnamed ? `Rename ${misnamed} to that.` : nextStep}`);
  }
  return join(realpathSync(dirname(file)), basename(file));
}
