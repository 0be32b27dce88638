import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../../harness/until.ts';
import { calling, useSandbox } from '../support/agents.js';
import { launchExecutable, packageAgent, unpackedFolder } from '../support/executable.js';
import { standInServiceManager } from '../support/service-manager.js';

const t = useSandbox();

test('an executable installs itself as a service, in the folder that AGENTKIT_HOME names', async () => {
  const system = standInServiceManager(t.sandbox);
  const agent = t.agent({ allow: ['Glob'] });
  const executable = await packageAgent(t.sandbox, agent.folder, { out: join(t.sandbox.folder, "it's 100% $mine") });
  const env = { AGENTKIT_HOME: 'un packed' };
  const service = (command) => launchExecutable(t.sandbox, executable, ['service', command], { env });

  const installing = service('install');
  await until(() => system.isLoaded() || installing.child.exitCode !== null, 300_000);
  expect(installing.stderr).not.toContain('agentkit: ');
  const unit = join(t.sandbox.env.HOME, `.config/systemd/user/agentkit-${agent.name}.service`);
  const started = system.start(system.commandOfUnit(unit));
  try {
    expect(await installing.exited).toBe(0);
    t.model.script = calling([['Glob', { pattern: '*' }]]);
    const url = /chat and API: (\S+)/.exec(installing.stdout)[1];
    const headers = { authorization: `Bearer ${t.sandbox.env.AGENTKIT_TOKEN}` };
    expect((await (await fetch(`${url}/api/runs`, { method: 'POST', headers })).json()).status).toBe('done');
  } finally {
    started.child.kill('SIGTERM');
  }
  expect(await started.exited).toBe(0);
  expect(readFileSync(join(t.sandbox.folder, 'un packed/agent.log'), 'utf8')).toContain(`${agent.name} is running.`);
  expect(await service('uninstall').exited).toBe(0);
  expect([unit, unpackedFolder(t.sandbox, agent.name)].filter(existsSync)).toEqual([]);
});
