import { PINNED_OPENCODE, setUpOpencode } from '../harness/engines.ts';
import { writeFiles } from '../harness/environment.ts';
import { waitLonger } from '../harness/until.ts';
import { useSandbox } from './support/agents.js';
import { engineContract, LEAK, usersServer } from './support/engine-contract.js';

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
