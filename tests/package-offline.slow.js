import { appendFileSync, cpSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import { PROJECT } from '../harness/environment.ts';
import { waitLonger } from '../harness/until.ts';
import { useSandbox } from './support/agents.js';
import { packageAgent } from './support/executable.js';

waitLonger();

const t = useSandbox();

test('with no network and no Node, a run that waits for a yes outlasts a kill and a newer build', async () => {
  const agent = t.agent({ name: 'ticket-triage' });
  const filter = (path) => !['.agentkit', 'work', 'dist', 'node_modules'].includes(basename(path));
  cpSync(join(PROJECT, 'examples/ticket-triage'), agent.folder, { recursive: true, filter });
  // As in a clone, where the example's packages lie in a folder above it.
  symlinkSync(join(PROJECT, 'node_modules'), join(t.sandbox.folder, 'node_modules'));
  const older = await packageAgent(t.sandbox, agent.folder, { out: join(t.sandbox.folder, 'older') });
  appendFileSync(agent.path('instructions.md'), 'Be brief.\n');
  const newer = await packageAgent(t.sandbox, agent.folder, { out: join(t.sandbox.folder, 'newer') });

  const offline = ['--map-root-user', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
  const scenario = [process.execPath, 'tests/support/offline-executable.js', older, newer];
  const { stdout } = await execa('unshare', [...offline, ...scenario], { cwd: PROJECT });
  const seen = JSON.parse(stdout);

  expect(seen.networks).toEqual(['lo']);
  expect(seen.waiting).toEqual({
    tool: 'mcp__desk__send_reply',
    replies: [],
    toolRunsOn: expect.stringMatching(/^\.agentkit\/runtime\/\w+\/bin\/node$/),
    temporal: expect.stringMatching(/^\.agentkit\/bin\/temporal\//),
  });
  expect(seen).toMatchObject({ status: 'done', replies: ['Choose Invite.'] });
  expect(seen.instructions).toContain('Be brief.');
  expect(seen.home).not.toContain('.agentmanager');
  expect(seen.toolVariables.join()).not.toContain('AGENTKIT');
}, 600_000);
