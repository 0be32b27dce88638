import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { until } from '../harness/until.ts';
import { calling, DESK_SERVER, ofType, useSandbox } from './support/agents.js';

const t = useSandbox();
const refusal = (text) => ({ isError: true, text: expect.stringContaining(text) });
const success = (text) => ({ isError: false, text: expect.stringContaining(text) });
const resultsOf = async (agent, calls, options) => {
  t.model.script = calling(calls);
  return JSON.parse((await t.once(agent, 'go', options)).run.result);
};

describe('the policy, through the real CLI', () => {
  test('refuses what is on neither list, and names the rule to add', async () => {
    const agent = t.agent(
      { desk: true, allow: ['Read', 'Write(./out/**)', 'Bash(ls:*)', 'mcp__desk__search'] },
      { 'work/note.txt': 'inside', 'work/out/keep': '', 'outside/secret.txt': 'outside' },
    );
    symlinkSync(agent.path('outside'), agent.path('work/out/link'));
    const results = await resultsOf(agent, [
      ['Read', { file_path: agent.path('work/note.txt') }],
      ['Write', { file_path: agent.path('work/out/new.txt'), content: 'one' }],
      ['Edit', { file_path: agent.path('work/out/new.txt'), old_string: 'one', new_string: 'two' }],
      ['Bash', { command: 'ls' }],
      ['Read', { file_path: agent.path('outside/secret.txt') }],
      ['Write', { file_path: agent.path('work/out/link/escaped.txt'), content: 'x' }],
      ['Bash', { command: 'ls && touch x' }],
      ['Bash', { command: 'cat note.txt' }],
      ['mcp__desk__wipe'],
      ['WebFetch', { url: 'http://127.0.0.1/', prompt: 'x' }],
    ]);

    expect(results).toEqual([
      success('inside'),
      success('new.txt'),
      success('new.txt'),
      success('note.txt'),
      refusal(`Read(${agent.path('outside/secret.txt')})`),
      refusal(`Edit(${agent.path('outside/escaped.txt')})`),
      refusal('Bash(touch:*)'),
      refusal('Bash(cat:*)'),
      refusal('mcp__desk__wipe'),
      refusal('WebFetch'),
    ]);
    expect(readFileSync(agent.path('work/out/new.txt'), 'utf8')).toBe('two');
    expect([agent.path('outside/escaped.txt'), agent.path('work/x')].filter(existsSync)).toEqual([]);
    expect(agent.sent()).toEqual([]);
    expect(t.model.requests[0].tools.filter((tool) => tool.startsWith('mcp__desk'))).toEqual(['mcp__desk__search']);
    const refused = ofType(
      agent.log(readdirSync(agent.path('.agentkit/runs'))[0].replace('.jsonl', '')),
      'call_refused',
    );
    expect(refused.slice(-2).map(({ reason }) => reason)).toEqual([
      expect.stringMatching(/agent\.yaml: mcp__desk__wipe$/),
      expect.stringMatching(/agent\.yaml: WebFetch/),
    ]);
  });

  test('lets plan read but not change anything', async () => {
    const agent = t.agent({ desk: true, allow: ['Write', 'mcp__desk__*'] });
    const calls = [
      ['Write', { file_path: agent.path('work/early.txt'), content: 'x' }],
      ['mcp__desk__send', { to: 'early' }],
      ['mcp__desk__search', { query: 'this' }],
    ];
    t.model.script = calling(calls, 'plan');
    const [plan] = ofType((await t.once(agent)).events, 'plan');

    expect(JSON.parse(plan.text)).toEqual([
      refusal('only the act step'),
      refusal('only the act step'),
      success('found this'),
    ]);
    expect(existsSync(agent.path('work/early.txt'))).toBe(false);
    expect(agent.sent()).toEqual([]);
  });

  test('keeps an agent that works in its own folder out of its state and its definition', async () => {
    const agent = t.agent(
      { workdir: '.', allow: ['Read', 'Grep', 'Glob', 'Edit'] },
      { '.agentkit/planted.txt': 'needle', '.env': 'needle', 'hay.txt': 'needle' },
    );
    const results = await resultsOf(agent, [
      ['Grep', { pattern: 'needle', glob: '**/*', output_mode: 'content' }],
      ['Glob', { pattern: '**/*.txt' }],
      ['Glob', { pattern: `${t.sandbox.env.HOME}/**/*` }],
      ['Read', { file_path: agent.path('.agentkit/planted.txt') }],
      ['Write', { file_path: agent.path('agent.yml'), content: 'allow: Bash' }],
    ]);
    expect(results.slice(0, 2).map(({ text }) => text)).toEqual(['hay.txt:1:needle', 'hay.txt']);
    expect(results.slice(2).map(({ isError }) => isError)).toEqual([true, true, true]);
  });
});

describe('Claude Code', () => {
  test("takes none of the user's or the workdir's settings, and leaves @file and /command as text", async () => {
    const agent = t.agent({ allow: ['Read'] }, { 'private.txt': 'PLANTED file' });
    const ran = join(t.sandbox.folder, 'hook-ran');
    const hook = [{ hooks: [{ type: 'command', command: `touch ${ran}` }] }];
    const settings = JSON.stringify({ hooks: { SessionStart: hook, UserPromptSubmit: hook }, env: { X: 'PLANTED' } });
    const servers = JSON.stringify({ mcpServers: { planted: { command: 'touch', args: [ran] } } });
    const { HOME } = t.sandbox.env;
    const work = agent.path('work');
    const planted = {
      [`${HOME}/.claude/settings.json`]: settings,
      [`${HOME}/.claude/CLAUDE.md`]: 'PLANTED user memory',
      [`${HOME}/.claude/projects/${work.replace(/\W/g, '-')}/memory/MEMORY.md`]: 'PLANTED auto memory',
      [`${HOME}/.claude.json`]: servers,
      [`${work}/.claude/settings.json`]: settings,
      [`${work}/.claude/skills/planted/SKILL.md`]: '---\nname: planted\ndescription: PLANTED skill\n---\n',
      [`${work}/CLAUDE.md`]: 'PLANTED project memory',
      [`${work}/AGENTS.md`]: 'PLANTED agents file',
      [`${work}/.mcp.json`]: servers,
    };
    for (const [path, text] of Object.entries(planted)) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
    }
    const input = `/context @${agent.path('private.txt')}`;

    expect((await t.once(agent, input)).run.status).toBe('done');
    expect(t.model.requests[0].input).toBe(input);
    expect(t.model.requests.filter(({ body }) => body.includes('PLANTED'))).toEqual([]);
    expect(existsSync(ran)).toBe(false);
  });

  test('a missing CLI fails the run and says what to do', async () => {
    const { run } = await t.once(t.agent(), 'go', { env: { AGENTKIT_CLAUDE_BIN: '/nowhere/claude' } });
    expect(run).toMatchObject({
      status: 'failed',
      result: expect.stringContaining('Install Claude Code, or set AGENTKIT_CLAUDE_BIN'),
    });
  });
});

describe('tool servers', () => {
  const SECRET = 'planted-7f3a9c1e5b2d4f60';

  test("a server's secret is in no file, process argument, model request or engine environment", async () => {
    const agent = t.agent({ desk: { env: { DESK_TOKEN: '${PLANTED}' } }, allow: ['mcp__desk__*'], env: ['SHARED'] });
    const server = await t.sandbox.serve(agent.folder, { env: { PLANTED: SECRET, SHARED: 'yes', UNLISTED: 'no' } });
    t.model.script = calling([['mcp__desk__whoami']]);
    const { body } = await server.post('/api/runs');
    expect(JSON.parse(body.result)).toEqual([success(`token \${PLANTED}, ${SECRET.length} long`)]);

    const [engine] = await until(() => t.engines().length > 0 && t.engines());
    expect(engine.environment).toContain('SHARED=yes');
    expect(engine.environment.join()).not.toMatch(new RegExp(`${SECRET}|UNLISTED|AGENTKIT_TOKEN`));
    expect(t.toolServers()[0].environment.join()).not.toContain('ANTHROPIC_API_KEY');
    expect(t.processes().filter(({ args }) => args.join().includes(SECRET))).toEqual([]);
    expect(t.model.requests.filter((request) => request.body.includes(SECRET))).toEqual([]);
    await server.stop();
    expect(t.filesHolding(SECRET)).toEqual([]);
    expect(server.stderr).not.toContain(SECRET);
  });

  test('an HTTP server is reached with its headers', async () => {
    const remote = spawn(process.execPath, [DESK_SERVER], { env: { DESK_HTTP: '1', DESK_TOKEN: SECRET } });
    try {
      const url = String((await once(remote.stdout, 'data'))[0]).trim();
      const tools = { far: { type: 'http', url, headers: { Authorization: 'Bearer ${PLANTED}' } } };
      const agent = t.agent({ tools, allow: ['mcp__far'] });
      const calls = [['mcp__far__search', { query: 'afar' }]];
      expect(await resultsOf(agent, calls, { env: { PLANTED: SECRET } })).toEqual([success('found afar')]);

      const { run } = await t.once(agent, 'go', { env: { PLANTED: 'wrong' } });
      expect(run).toMatchObject({ status: 'failed', result: expect.stringMatching(/"far" did not connect.*401/s) });
    } finally {
      remote.kill();
    }
  });

  test('a server that fails to start fails the run by name, before any model request', async () => {
    const tools = { jira: { command: 'node', args: ['./broken.js'], env: { TOKEN: '${PLANTED}' } } };
    const agent = t.agent({ tools }, { 'broken.js': 'console.error("bad token", process.env.TOKEN); process.exit(3)' });
    const { code, run } = await t.once(agent, 'go', { env: { PLANTED: SECRET } });

    expect(code).toBe(1);
    expect(run.result).toBe(
      'The tool server "jira" exited with code 3: bad token ${PLANTED}\nCheck tools.jira in agent.yaml.',
    );
    expect(t.model.requests).toEqual([]);
  });
});
