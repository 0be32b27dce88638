import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { calling } from './agents.js';

/** npm with this user's registry and cache, and none of the settings that `npm test` hands down for the checkout. */
export async function npm(args, cwd) {
  const handedDown = /^npm_(config_(local_prefix|global_prefix|prefix)$|package_|lifecycle_)/;
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !handedDown.test(name)));
  const quiet = ['--prefer-offline', '--no-audit', '--no-fund', '--no-update-notifier'];
  return (await execa('npm', [...args, ...quiet], { cwd, env, extendEnv: false })).stdout;
}

/** Has the `agentkit` in the folder `bin` write an agent and do a run, with a tool call. */
export async function expectWorkingInstall(t, bin) {
  const env = { ...t.sandbox.env, PATH: `${bin}:${t.sandbox.env.PATH}` };
  const agentkit = (...args) => execa(join(bin, 'agentkit'), args, { env, extendEnv: false, cwd: t.sandbox.folder });
  await agentkit('init', 'starter');
  expect(readdirSync(join(t.sandbox.folder, 'starter'))).toContain('agent.yaml');

  const agent = t.agent({ desk: true, allow: ['mcp__desk__send'] });
  t.model.script = calling([['mcp__desk__send', { to: 'ada' }]]);
  const { stdout } = await agentkit('run', agent.folder, '--once', 'go', '--json');
  expect(JSON.parse(stdout.split('\n').at(-1))).toMatchObject({ type: 'end', status: 'done' });
  expect(agent.sent()).toEqual([{ to: 'ada' }]);
}
