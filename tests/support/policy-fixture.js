import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { realPath } from '../../client/agent/real-path.ts';
import { createPolicy, judge } from '../../domain/policy/policy.ts';

// The workdir lies under ~/.agentkit and has glob characters in its name, so every test covers both.
export const root = realpathSync(mkdtempSync(`${tmpdir()}/policy-`));
export const userHome = `${root}/home`;
export const workdir = `${userHome}/.agentkit/w[1]{a,b}*`;

for (const folder of ['out/deep/er', 'docs', '.agentkit']) mkdirSync(`${workdir}/${folder}`, { recursive: true });
for (const folder of ['.agentmanager', 'inbox', 'elsewhere/sub'])
  mkdirSync(`${userHome}/${folder}`, { recursive: true });
writeFileSync(`${userHome}/.agentmanager/key`, 'made up');
for (const [link, target] of Object.entries({
  'out/away': `${userHome}/elsewhere/sub`,
  'out/dangling': '../../../elsewhere/new.txt',
  'out/down': 'deep/er',
  'out/loop': 'loop',
  'out/key': `${userHome}/.agentmanager/key`,
  'out/definition': '../agent.yaml',
  shortcut: 'out',
})) {
  symlinkSync(target, `${workdir}/${link}`);
}
afterAll(() => rmSync(root, { recursive: true }));

export function policyOf(allow, approve = []) {
  const folders = { watched: ['~/inbox'], hidden: [`${userHome}/.agentmanager`], readOnly: [`${workdir}/agent.yaml`] };
  return createPolicy({ allow, approve, workdir, userHome, realPath, ...folders });
}

export const verdictOf = (allow, approve, call) => judge(policyOf(allow, approve), call, { mayChange: true });

export const read = (path) => ({ kind: 'read', tool: 'Read', path });
export const grep = (path) => ({ kind: 'search', tool: 'Grep', path });
export const write = (path, tool = 'Write') => ({ kind: 'write', tool, path });
export const shell = (command) => ({ kind: 'shell', tool: 'Bash', command, cwd: workdir });

export const allowed = { kind: 'allow' };
export const asks = (...rules) => ({ kind: 'ask', rules });
export const refused = (reason) => ({ kind: 'refuse', reason });
export const needs = (what, rule) =>
  refused(`No rule permits ${what}. The owner can add to allow or approve in agent.yaml: ${rule}`);
export const hidden = (path) => refused(`${path} reaches files that are private to agentkit, which no rule can open.`);
export const definition = (path) =>
  refused(`${path} is part of the agent's own definition, which no rule can make writable.`);
export const failed = (why) => refused(`This call is refused because it could not be checked: ${why}`);
