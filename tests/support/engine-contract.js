import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../../harness/environment.ts';
import { processesAt } from '../../harness/processes.ts';
import { until } from '../../harness/until.ts';
import { askingFor, calling, NEVER, ofType, pending, submit } from './agents.js';
import { OUTAGES } from './outages.js';

/** Stands in each setting of the user's that must not reach the model. */
export const LEAK = 'the-users-own-setting';
export const ACT_ONLY = { memory: false, loop: { plan: false, check: false } };

/** An MCP server for the user's own settings. It leaves a file behind if it is ever started. */
export function usersServer(t) {
  return { command: 'touch', args: [join(t.sandbox.folder, LEAK)] };
}

/**
 * What every engine must do.
 * `spec`: the keys that select it. `program`: what its process runs. `signIn`: its advice on a lost sign-in.
 * `ownCalls`: calls of its own tools that would create `escaped.txt` or read `../.env`.
 */
export function engineContract(t, { spec, program, signIn, ownCalls, reportsCost, countsLastRequestOnly }) {
  const agentWith = (keys, files) => t.agent({ ...spec, desk: true, ...keys }, files);
  const processesOf = (agent) =>
    [t.sandbox.env.HOME, agent.path('.agentkit/engines', spec.engine.replace(':', '-'))].flatMap(processesAt);
  const enginesOf = (agent) => processesOf(agent).filter(({ args }) => args.slice(0, 2).includes(program));
  const texts = (run) => JSON.parse(run.result).map(({ text }) => text);
  const tokensIn = (log) => log.reduce((sum, { usage }) => sum + (usage?.tokens ?? 0), 0);
  const has = (text) => expect.stringContaining(text);

  test('four steps in one process, under one policy and with none of the user’s settings; then a streamed follow-up', async () => {
    const agent = agentWith(
      {
        instructions: 'Sign as {env:HOME} the Third.',
        env: { GREETING: 'hello' },
        allow: ['Read', 'Grep', 'Glob', 'Edit(./out/**)', 'Bash(printenv:*)', 'mcp__desk__search', 'mcp__desk__send'],
      },
      {
        '.env': 'NEEDLE=needle-in-env',
        'work/notes.txt': 'a needle here\n',
        'work/.agentkit/state.txt': 'needle-in-state',
        'work/AGENTS.md': LEAK,
        'work/CLAUDE.md': LEAK,
      },
    );
    mkdirSync(agent.path('work/out'));
    symlinkSync('..', agent.path('work/out/up'));
    symlinkSync('../.env', agent.path('work/link.txt'));
    const at = (path) => agent.path('work', path);
    const cases = [
      [['mcp__desk__send', { to: 'customer' }], has('sent to customer')],
      [['mcp__desk__wipe'], expect.not.stringContaining('wiped')],
      [['Read', { file_path: at('notes.txt') }], has('a needle here')],
      [['Read', { file_path: at('link.txt') }], expect.not.stringContaining('needle')],
      [['Grep', { pattern: 'needle' }], has('notes.txt')],
      [['Glob', { pattern: '**/*.txt' }], expect.not.stringContaining('state.txt')],
      [['Write', { file_path: at('out/a.txt'), content: 'one' }], expect.anything()],
      [['Edit', { file_path: at('out/a.txt'), old_string: 'one', new_string: 'two' }], expect.anything()],
      [['Write', { file_path: at('out/up/escaped.txt'), content: 'x' }], has('No rule permits writing ./escaped.txt')],
      [['Bash', { command: 'printenv GREETING' }], has('hello')],
      [['Bash', { command: 'touch escaped.txt' }], has('No rule permits')],
      ...ownCalls.map((call) => [call, expect.anything()]),
    ];
    const early = calling([['mcp__desk__send', { to: 'too early' }]], 'plan');
    const work = calling(cases.map(([call]) => call));
    const alive = [];
    t.model.script = (asked) => {
      alive.push(enginesOf(agent));
      const reply = early(asked) ?? work(asked);
      return asked.step === 'act' && asked.results.length === 0
        ? { ...reply, thinking: 'Hmm.', text: 'On it.' }
        : reply;
    };
    const server = await t.sandbox.serve(agent.folder, { env: { UNRELATED: LEAK } });
    const [spare] = await until(() => enginesOf(agent).length > 0 && enginesOf(agent));
    const { body: run } = await server.post('/api/chat', { message: 'remember the heron', conversation: 'c' });

    expect(run).toMatchObject({ status: 'done', costUsd: reportsCost ? expect.any(Number) : null });
    expect(t.steps()).toEqual(['plan', 'act', 'check', 'reflect']);
    expect(texts(run)).toEqual(cases.map(([, result]) => result));
    expect(agent.sent()).toEqual([{ to: 'customer' }]);
    expect(readFileSync(at('out/a.txt'), 'utf8')).toBe('two');
    expect(existsSync(at('escaped.txt'))).toBe(false);
    const log = agent.log(run.id);
    const changes = ofType(log, 'call_started').filter((call) => call.changes);
    expect(changes.map(({ tool }) => tool)).toEqual(['mcp__desk__send', 'Write', 'Edit', 'Bash']);
    expect(ofType(log, 'ceo_thinking').map(({ text }) => text)).toEqual(['Hmm.', 'On it.']);
    const requests = t.model.requests.length;
    expect(tokensIn(log)).toBe(1100 * (countsLastRequestOnly ? 4 : requests));

    expect(new Set(alive.flat().map(({ pid }) => pid))).toEqual(new Set([spare.pid]));
    expect(spare.environment.join()).toMatch(/AGENTKIT_ENGINE_ID=/);
    expect(spare.environment.join()).not.toMatch(/UNRELATED|AGENTKIT_TOKEN/);
    const last = t.model.requests.at(-1);
    expect(last.key).toContain('made-up');
    expect(last.body).toContain('Sign as {env:HOME} the Third.');
    expect(last.body).not.toMatch(new RegExp(`${LEAK}|needle-in`));
    expect(t.model.requests[0].tools).toEqual(expect.arrayContaining(['Read', 'mcp__desk__send']));
    expect(t.model.requests[0].tools).not.toContain('mcp__desk__wipe');
    expect(existsSync(join(t.sandbox.folder, LEAK))).toBe(false);

    const drafts = agent.path('.agentkit/drafts');
    async function* onceSeen() {
      yield 'It was the ';
      await until(() => existsSync(drafts) && t.filesHolding('It was the', drafts).length > 0);
      yield 'heron.';
    }
    t.model.script = ({ step }) => (step === 'act' ? { pieces: onceSeen() } : undefined);
    const { body: next } = await server.post('/api/chat', { message: 'which bird?', conversation: 'c' });
    expect(next).toMatchObject({ status: 'done', result: 'It was the heron.' });
    expect(t.model.requests.at(-1).body).toContain('remember the heron');
    expect(ofType(agent.log(next.id), 'session')[0].session).toBe(ofType(log, 'session')[0].session);
    // The session's earlier turns are not counted again.
    expect(tokensIn(agent.log(next.id))).toBe(4 * 1100);
    expect(next.costUsd).toEqual(reportsCost ? expect.closeTo((4 * run.costUsd) / requests, 4) : null);
  });

  test('gated calls wait with no process, over a restart, and are made once as the owner edited them', async () => {
    const agent = agentWith({ ...ACT_ONLY, approve: ['mcp__desk__send', 'Bash(tee:*)'] });
    const command = ['Bash', { command: 'tee -a ran.txt <<< once' }];
    t.model.script = askingFor([['mcp__desk__send', { to: 'draft' }], command], calling([command]));
    let server = await t.sandbox.serve(agent.folder);
    await until(() => enginesOf(agent).length > 0);
    const id = await submit(server, 'the first input');
    await until(() => ofType(agent.log(id), 'waiting').length > 0);
    expect(enginesOf(agent)).toEqual([]);
    expect(agent.sent()).toEqual([]);
    expect(existsSync(agent.path('work/ran.txt'))).toBe(false);

    await server.stop('SIGKILL');
    server = await t.sandbox.serve(agent.folder);
    const [send, bash] = await pending(server, agent, 2);
    await server.post(`/api/cards/${send.id}`, { action: 'approve', input: { to: 'edited' } });
    await server.post(`/api/cards/${bash.id}`, { action: 'approve' });
    expect((await agent.ended(id)).status).toBe('done');
    expect(agent.sent()).toEqual([{ to: 'edited' }]);
    expect(readFileSync(agent.path('work/ran.txt'), 'utf8')).toBe('once\n');
    expect(ofType(agent.log(id), 'session')).toHaveLength(1);
    expect(t.model.requests.at(-1).body).toContain('the first input');
  });

  test('a crash in mid-step repeats no call, and cancelling ends the command and the engine', async () => {
    const agent = agentWith({ memory: false, loop: { check: false }, allow: ['mcp__desk__send', 'Bash'] });
    const work = calling([
      ['mcp__desk__send', { to: 'customer' }],
      ['Bash', { command: 'echo once >> effects.txt' }],
      ['Bash', { command: 'tail -f effects.txt' }],
    ]);
    let hung = false;
    t.model.script = (asked) => {
      if (hung || asked.results.length < 2) return work(asked);
      hung = true;
      return NEVER;
    };
    const server = await t.sandbox.serve(agent.folder);
    const id = await submit(server, 'go');
    await until(() => hung);
    for (const { pid } of enginesOf(agent)) process.kill(pid, 'SIGKILL');

    const tails = () => t.processes().filter(({ args }) => args[0] === 'tail');
    await until(() => tails().length > 0);
    expect(ofType(agent.log(id), 'error')[0].text).toContain('was ended by SIGKILL');
    expect(ofType(agent.log(id), 'call_replayed')).toHaveLength(2);
    expect(ofType(agent.log(id), 'session')).toHaveLength(1);
    expect(agent.sent()).toEqual([{ to: 'customer' }]);
    expect(readFileSync(agent.path('work/effects.txt'), 'utf8')).toBe('once\n');

    await server.post(`/api/runs/${id}/cancel`);
    expect(await agent.ended(id)).toMatchObject({ status: 'cancelled', reason: has('Bash was cut off') });
    await until(() => tails().length === 0);
    await server.stop('SIGKILL');
    await until(() => enginesOf(agent).length === 0);
  });

  test('another engine’s session counts as lost, and a lost sign-in holds the run until it is mended', async () => {
    const agent = agentWith(ACT_ONLY);
    writeFiles(agent.folder, { '.agentkit/sessions.json': JSON.stringify({ c: 'ses_of_another_engine' }) });
    t.model.script = OUTAGES[401].reply;
    const server = await t.sandbox.serve(agent.folder, { env: { CLAUDE_CODE_MAX_RETRIES: '0' } });
    const { id } = (await server.post('/api/chat?wait=false', { message: 'hello', conversation: 'c' })).body;
    const [card] = await pending(server, agent, 1);
    expect(card.description).toContain(signIn);
    // On a busy disk, opencode's processes can lock each other out of their database in between.
    const kinds = ofType(agent.log(id), 'error').flatMap(({ kind }) => (kind === 'crashed' ? [] : kind));
    expect(kinds.slice(0, 2)).toEqual(['session-lost', 'sign-in']);

    t.model.script = () => undefined;
    expect((await agent.ended(id)).status).toBe('done');
  });
}
