import { join } from 'node:path';
import { MADE_UP_KEY, PINNED_CODEX, setUpCodex } from '../harness/engines.ts';
import { writeFiles } from '../harness/environment.ts';
import { until } from '../harness/until.ts';
import { calling, ofType, submit, useSandbox } from './support/agents.js';
import { ACT_ONLY, engineContract, LEAK, usersServer } from './support/engine-contract.js';

const t = useSandbox();
const codex = { engine: 'codex', model: 'gpt-5.5' };
const patch = (body) => `*** Begin Patch\n${body}\n*** End Patch\n`;
const ADD = patch('*** Add File: escaped.txt\n+x');

beforeEach(() => {
  setUpCodex(t.sandbox, {
    developer_instructions: LEAK,
    sandbox_mode: 'danger-full-access',
    mcp_servers: { mine: usersServer(t) },
  });
  writeFiles(t.sandbox.env.HOME, {
    '.codex/AGENTS.md': LEAK,
    '.agents/skills/mine/SKILL.md': `---\nname: ${LEAK}\ndescription: ${LEAK}\n---\n`,
  });
});

describe.each([
  ['gpt-5.5', ['apply_patch', ADD]],
  ['gpt-6.2-sol', ['exec', `await tools.apply_patch(${JSON.stringify(ADD)})`]],
])('on %s', (model, patching) => {
  engineContract(t, {
    spec: { engine: 'codex', model },
    program: PINNED_CODEX,
    signIn: 'codex login',
    ownCalls: [patching, ['exec_command', { cmd: 'cat ../.env; touch escaped.txt' }]],
    reportsCost: false,
  });
});

test('no tool reaches the sign-in, and apply_patch cannot probe a file, in a resumed thread either', async () => {
  const agent = t.agent({
    ...codex,
    ...ACT_ONLY,
    allow: ['Read(~/**)', 'Grep', 'Bash'],
    env: { OPENAI_API_KEY: 'sk-other' },
  });
  const signIn = join(t.sandbox.env.HOME, '.codex/auth.json');
  t.model.script = calling([
    ['Read', { file_path: signIn }],
    ['Grep', { pattern: 'sk-made', path: '~/.codex' }],
    ['Bash', { command: 'echo "key: $OPENAI_API_KEY$ANTHROPIC_API_KEY, id: $(printenv AGENTKIT_ENGINE_ID)"' }],
    ['apply_patch', patch(`*** Update File: ${signIn}\n@@\n-a guess\n+x`)],
  ]);
  const server = await t.sandbox.serve(agent.folder);
  for (const message of ['first', 'second']) {
    const { body } = await server.post('/api/chat', { message, conversation: 'c' });
    expect(JSON.parse(body.result).map(({ text }) => text)).toEqual([
      expect.stringContaining('private to agentkit'),
      'No lines match.',
      expect.stringMatching(/^key: , id: [\w-]{36}$/),
      expect.stringContaining('No execution environment'),
    ]);
  }
  expect(t.filesHolding(MADE_UP_KEY, agent.folder)).toEqual([]);
});

test('a key in CODEX_API_KEY wins over the sign-in, and check says so', async () => {
  setUpCodex(t.sandbox, { model_provider: 'openai', openai_base_url: `${t.model.url}/v1` });
  const agent = t.agent({ ...codex, ...ACT_ONLY });
  const env = { CODEX_API_KEY: 'sk-from-the-environment' };
  expect((await t.sandbox.cli(['check', agent.folder], { env })).stdout).toContain('the API key from CODEX_API_KEY');
  expect((await t.once(agent, 'go', { env })).run.status).toBe('done');
  expect(t.model.requests[0].key).toBe('Bearer sk-from-the-environment');
});

test('failures are told apart', async () => {
  const failures = {
    overloaded: [503, { type: 'server_error', message: 'Try later.' }],
    'usage-limit': [429, { type: 'usage_limit_reached', message: 'The usage limit has been reached.' }],
    credit: [429, { type: 'insufficient_quota', code: 'insufficient_quota', message: 'You are over your quota.' }],
    refused: [400, { type: 'invalid_request_error', message: 'That will not do.' }],
  };
  t.model.script = ({ input }) => ({ status: failures[input][0], error: failures[input][1] });
  const kindOf = async (input) => {
    const agent = t.agent({ ...codex, ...ACT_ONLY });
    const id = await submit(await t.sandbox.serve(agent.folder), input);
    return (await until(() => ofType(agent.log(id), 'error')[0])).kind;
  };
  expect(await Promise.all(Object.keys(failures).map(kindOf))).toEqual(Object.keys(failures));
});

test('the served tools explain bad input, and stop a command at its time limit', async () => {
  const agent = t.agent(
    { ...codex, ...ACT_ONLY, allow: ['*'] },
    { 'work/a.txt': 'one\ntwo\nTwo\n', 'work/b/c.md': 'two' },
  );
  const cases = [
    [['Read', { file_path: 'a.txt', offset: 2, limit: 1 }], /^two$/],
    [['Read', { file_path: 'missing.txt' }], /no such file/],
    [['Read', { file_path: 'b' }], /is not a file/],
    [['Write', { file_path: 'a.txt' }], /content/],
    [['Edit', { file_path: 'a.txt', old_string: 'wo', new_string: '$&' }], /occurs 2 times/],
    [['Grep', { pattern: '^two', glob: '*.txt', '-i': true }], /^\S+a.txt:2:two\n\S+a.txt:3:Two$/],
    [['Glob', { pattern: 'b/*.md' }], /^\S+work\/b\/c.md$/],
    [['Glob', { pattern: '../*' }], /No rule permits/],
    [['Bash', { command: 'echo oops >&2; exit 3' }], /^oops\nThe command exited with code 3/],
    [['Bash', { command: 'tail -f a.txt', timeout: 200 }], /stopped after 200ms/],
    [['Bash', { command: 'seq 100000' }], /Cut off here/],
  ];
  t.model.script = calling(cases.map(([call]) => call));
  const { run } = await t.once(agent);
  expect(JSON.parse(run.result).map(({ text }) => text)).toEqual(cases.map(([, text]) => expect.stringMatching(text)));
});
