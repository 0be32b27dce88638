import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { SPEC_NAMES } from '../../client/agent/spec-file.ts';
import { distFile } from '../../client/dist-file.ts';
import { messageOf, UserError } from '../../domain/errors.ts';
import { print } from '../output.ts';

export function init(folder: string, options: { name?: string }): void {
  const name = slug(options.name ?? basename(resolve(folder)));
  const existing = SPEC_NAMES.map((file) => join(folder, file)).find(existsSync);
  if (existing) throw new UserError(`${existing} already exists. Edit it, or choose another folder.`);
  try {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'agent.yaml'), starterSpec(name));
    if (!existsSync(join(folder, 'instructions.md')))
      writeFileSync(join(folder, 'instructions.md'), STARTER_INSTRUCTIONS);
    ignoreSecrets(join(folder, '.gitignore'));
  } catch (error) {
    throw new UserError(`Cannot write to ${folder}: ${messageOf(error)}. Choose another folder.`);
  }
  print(`Wrote the agent "${name}" to ${folder}. Describe its job in agent.yaml and instructions.md; then, in that folder:

  agentkit check
  agentkit run --once "Say hello"`);
}

/** A service's log holds sign-in links. The state folder has a .gitignore of its own. */
function ignoreSecrets(file: string): void {
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  const missing = ['.env', 'agent.log*'].filter((line) => !text.split(/\r?\n/).includes(line));
  if (missing.length > 0) appendFileSync(file, `${text && !text.endsWith('\n') ? '\n' : ''}${missing.join('\n')}\n`);
}

function slug(text: string): string {
  const name = text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/\p{M}/gu, '')
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-/, '')
    .replace(/^(?=\d)/, 'agent-')
    .slice(0, 41)
    .replace(/-$/, '');
  if (name.length >= 2) return name;
  throw new UserError(`"${text}" does not make a name. Give one of at least two letters from a to z with --name.`);
}

function starterSpec(name: string): string {
  return `# yaml-language-server: $schema=${pathToFileURL(distFile('../agent.schema.json'))}
name: "${name}"
role: Research assistant
goal: |
  Every question gets a correct, short answer that is based on the files in the workdir.
instructions: instructions.md
engine: claude
workdir: ./work

# MCP servers. A "\${VARIABLE}" comes from the environment and is never stored.
# tools:
#   tracker:
#     command: node
#     args: [./tracker.js]
#     env: { TRACKER_TOKEN: "\${TRACKER_TOKEN}" }

# What it may do unasked, and what needs your yes. Anything else is refused.
allow: [Read, Grep, Glob]
approve: []
approveTimeout: 24h

loop:
  maxSteps: 4
  budgetUsd: 1
`;
}

const STARTER_INSTRUCTIONS = `1. Search the workdir for what the question is about, and read what you find.
2. Answer in a few sentences, and name the files that the answer rests on.
3. If the files do not hold the answer, say so. Do not guess.
`;
