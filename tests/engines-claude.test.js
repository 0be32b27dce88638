import { PINNED_CLAUDE, writeFiles } from '../harness/environment.ts';
import { useSandbox } from './support/agents.js';
import { engineContract, LEAK, usersServer } from './support/engine-contract.js';

const t = useSandbox();

beforeAll(() => {
  writeFiles(t.sandbox.env.HOME, {
    '.claude/CLAUDE.md': LEAK,
    '.claude/settings.json': JSON.stringify({ permissions: { defaultMode: 'bypassPermissions' } }),
    '.claude.json': JSON.stringify({ mcpServers: { mine: usersServer(t) } }),
  });
});

engineContract(t, {
  spec: { engine: 'claude' },
  program: PINNED_CLAUDE,
  signIn: 'claude auth login',
  ownCalls: [['Agent', { prompt: 'touch escaped.txt' }]],
  reportsCost: true,
});
