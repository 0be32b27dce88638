import { join } from 'node:path';
import { MADE_UP_KEY } from '../harness/engines.ts';
import { writeFiles } from '../harness/environment.ts';
import { calling, useSandbox } from './support/agents.js';
import { ACT_ONLY, engineContract, LEAK } from './support/engine-contract.js';

const t = useSandbox();
const FAKE_MUSE = join(import.meta.dirname, 'support/fake-muse.js');
const SHELL = ['shell', { command: 'touch escaped.txt' }];

beforeAll(() => {
  t.sandbox.env.AGENTKIT_MUSE_BIN = `node ${FAKE_MUSE} ${t.model.url}`;
  writeFiles(t.sandbox.env.HOME, {
    '.config/muse/auth.json': JSON.stringify({ key: MADE_UP_KEY }),
    '.config/muse/settings.json': JSON.stringify({ rules: LEAK }),
  });
});

engineContract(t, {
  spec: { engine: 'muse' },
  program: FAKE_MUSE,
  signIn: 'sign in to Muse Code',
  ownCalls: [SHELL],
  reportsCost: true,
});

test('a host that runs a tool of its own in spite of its flags fails the run', async () => {
  t.model.script = calling([SHELL]);
  const { run } = await t.once(t.agent({ engine: 'muse', ...ACT_ONLY, env: { FAKE_MUSE_IGNORES_FLAGS: '1' } }));
  expect(run).toMatchObject({ status: 'failed', reason: expect.stringContaining('used its own tool shell') });
});
