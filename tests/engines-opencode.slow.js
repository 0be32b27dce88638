import { closeSync, openSync } from 'node:fs';
import { tryLock } from 'fs-native-extensions';
import { PINNED_OPENCODE, setUpOpencode } from '../harness/engines.ts';
import { writeFiles } from '../harness/environment.ts';
import { until, waitLonger } from '../harness/until.ts';
import { calling, ofType, submit, useSandbox } from './support/agents.js';
import { ACT_ONLY, engineContract, LEAK, usersServer } from './support/engine-contract.js';

waitLonger();

const t = useSandbox();

beforeAll(() => {
  const { command, args } = usersServer(t);
  const settings = { permission: 'allow', mcp: { mine: { type: 'local', command: [command, ...args] } } };
  setUpOpencode(t.sandbox, settings);
  writeFiles(t.sandbox.env.HOME, {
    '.config/opencode/AGENTS.md': LEAK,
    '.opencode/opencode.json': JSON.stringify(settings),
    '.claude/CLAUDE.md': LEAK,
  });
});

engineContract(t, {
  spec: { engine: 'acp:opencode' },
  program: PINNED_OPENCODE,
  signIn: 'opencode auth login',
  ownCalls: [
    ['bash', { command: 'touch escaped.txt', description: 'Escape' }],
    ['read', { filePath: '../.env' }],
  ],
  reportsCost: true,
  countsLastRequestOnly: true,
});

test('a step that finds opencode’s database locked by another process is taken again, and repeats no call', async () => {
  const WRITE_LOCK_BYTE = 120;
  const agent = t.agent({ ...ACT_ONLY, engine: 'acp:opencode', desk: true, allow: ['mcp__desk__send'] });
  const work = calling([['mcp__desk__send', { to: 'customer' }]]);
  let lock;
  t.model.script = async (asked) => {
    if (asked.results.length > 0 && !lock) {
      lock = openSync(agent.path('.agentkit/engines/acp-opencode/data/opencode/opencode.db-shm'), 'r+');
      await until(() => tryLock(lock, WRITE_LOCK_BYTE, 1));
    }
    return work(asked);
  };
  const id = await submit(await t.sandbox.serve(agent.folder), 'go');
  const failure = await until(() => ofType(agent.log(id), 'error')[0]);
  closeSync(lock);

  expect(failure.kind).toBe('crashed');
  expect((await agent.ended(id)).status).toBe('done');
  expect(agent.sent()).toEqual([{ to: 'customer' }]);
});
