import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import prettyBytes from 'pretty-bytes';
import { type Agent, loadAgent } from '../../client/agent/load.ts';
import { surveyFolder } from '../../client/agent/shipped-files.ts';
import { refuseSecrets } from '../../client/agent/shipped-secrets.ts';
import { SPEC_NAMES } from '../../client/agent/spec-file.ts';
import { hashFile } from '../../client/digest.ts';
import { messageOf, UserError } from '../../domain/errors.ts';
import type { Manifest } from '../executable/payload.ts';
import { archive, copyInto, type Sources } from './archive.ts';
import { dependenciesOf, packageFiles } from './node-packages.ts';

/** With the server and the runtime, as much as can be injected into Node. */
const LARGEST_BYTES = 200_000_000;

export interface AgentPart extends Pick<Manifest, 'files' | 'links'> {
  archive: Buffer;
  withheld: Map<string, string>;
}

/** The agent's own files, and the packages that its scripts take from a node_modules outside its folder. */
export async function agentPart(agent: Agent, scratch: string): Promise<AgentPart> {
  const { folder, file } = agent;
  if (!SPEC_NAMES.includes(basename(file))) throw new UserError(`Rename ${file} to agent.yaml to package it.`);
  const { files, links, withheld } = surveyFolder(folder);
  const own = files.filter((path) => !links.has(path));
  const hasOwnPackages = files.some((path) => path.startsWith('node_modules/'));
  const borrowed = hasOwnPackages ? [] : packageFiles(folder, dependenciesOf(folder));
  const sources: Sources = new Map([...own.map((path) => [path, join(folder, path)] as const), ...borrowed]);
  if (!hasOwnPackages && sources.size > own.length) withheld.delete('node_modules');
  refuseTooMuch(sources);
  refuseSecrets(agent, own);

  const copy = join(scratch, 'agent');
  copyInto(copy, new Map([...files.map((path) => [path, join(folder, path)] as const), ...borrowed]));
  requireComplete(copy);
  return {
    archive: readFileSync(await archive(copy, [...sources.keys()])),
    files: Object.fromEntries([...sources.keys()].map((path) => [path, hashFile(join(copy, path))])),
    links: Object.fromEntries([...links].map(([path, target]) => [path, relative(dirname(path), target) || '.'])),
    withheld,
  };
}

function refuseTooMuch(sources: Sources): void {
  const sizes = [...sources].map(([path, source]) => ({ path, size: statSync(source).size }));
  const total = sizes.reduce((sum, { size }) => sum + size, 0);
  if (total <= LARGEST_BYTES) return;
  const largest = sizes.reduce((a, b) => (b.size > a.size ? b : a));
  throw new UserError(
    `The agent's files come to ${prettyBytes(total)}, and an executable holds ${prettyBytes(LARGEST_BYTES)}. The largest is ${largest.path}. Move data to the workdir.`,
  );
}

function requireComplete(copy: string): void {
  try {
    loadAgent(copy);
  } catch (error) {
    throw new UserError(
      `The agent needs a file that is not shipped. Move it into the agent's folder, outside the workdir.\n${messageOf(error).replaceAll(`${copy}/`, '')}`,
    );
  }
}
