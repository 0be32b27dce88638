import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from '../harness/until.ts';
import { calling, NEVER, ofType, submit, useSandbox } from './support/agents.js';

const t = useSandbox();
const NOT_DONE = '{"done": false, "remaining": "the second half"}';
const REPLY_COST = 0.003;
const run = async (server, input = 'go') => (await server.post('/api/runs', { input })).body;

describe('the loop', () => {
  test('plans, acts, checks and reflects in one engine process, and logs the run as the original did', async () => {
    const agent = t.agent({ desk: true, allow: ['mcp__desk__*'], model: 'sonnet', instructions: 'Be brief.' });
    t.model.script = calling([['mcp__desk__search', { query: 'printer' }]]);
    const { code, run } = await t.once(agent, 'My printer is on fire');

    expect(code).toBe(0);
    expect(run).toMatchObject({ status: 'done', source: 'cli', conversation: null, costUsd: 0.015 });
    expect(run.result).toContain('found printer');
    expect(t.steps()).toEqual(['plan', 'act', 'check', 'reflect']);
    expect(t.model.requests[0].input).toBe('My printer is on fire');
    expect(t.model.requests[0].body).toContain('Be brief.');
    const log = agent.log(run.id);
    const original = ['start', 'plan', 'act', 'check', 'reflect', 'end'];
    expect(log.map(({ type }) => type).filter((type) => original.includes(type))).toEqual(original);
    expect(ofType(log, 'session')).toHaveLength(1);
  });

  test('acts again on what is left, checks the last act too, and ends as partial with exit code 2', async () => {
    const agent = t.agent({ loop: { maxSteps: 2 } });
    t.model.script = ({ step }) => ({ check: NOT_DONE, act: `act ${t.steps().length}` })[step];
    const { code, run } = await t.once(agent);

    expect(t.steps()).toEqual(['plan', 'act', 'check', 'act', 'check', 'reflect']);
    expect(t.model.requests[3].message).toContain('the second half');
    expect(code).toBe(2);
    expect(run).toMatchObject({
      status: 'partial',
      result: 'act 4',
      reason: expect.stringContaining('the second half'),
    });
  });

  test('asks once more for an unreadable verdict, and never takes it for done', async () => {
    const server = await t.sandbox.serve(t.agent({ memory: false, loop: { plan: false } }).folder);
    t.model.script = ({ step }) => (step === 'check' ? 'All done, I am sure!' : undefined);
    expect(await run(server)).toMatchObject({
      status: 'partial',
      reason: expect.stringContaining('no readable verdict'),
    });
    expect(t.steps()).toEqual(['act', 'check', 'check']);

    t.model.script = ({ step, message }) =>
      step === 'check' && !message.includes('could not be read') ? 'yes' : undefined;
    expect((await run(server)).status).toBe('done');
  });

  test('a failed reflect does not fail the run, but a failed act does', async () => {
    const server = await t.sandbox.serve(t.agent({ loop: { check: false } }).folder);
    const tooLong = { status: 400, error: { type: 'invalid_request_error', message: 'bad request, for good' } };
    t.model.script = ({ step }) => (step === 'reflect' ? tooLong : undefined);
    expect(await run(server)).toMatchObject({ status: 'done', result: 'The work is done.' });

    t.model.script = ({ step }) => (step === 'act' ? tooLong : undefined);
    expect(await run(server)).toMatchObject({
      status: 'failed',
      result: expect.stringContaining('bad request, for good'),
    });
  });

  test('budgetUsd stops a run between steps and inside one, and keeps what it produced', async () => {
    const agent = t.agent({
      desk: true,
      allow: ['mcp__desk__*'],
      model: 'sonnet',
      loop: { budgetUsd: 0.01, maxSteps: 9 },
    });
    const server = await t.sandbox.serve(agent.folder);
    const stopped = { status: 'failed', reason: expect.stringContaining('loop.budgetUsd'), costUsd: 0.012 };
    t.model.script = ({ step }) => (step === 'check' ? NOT_DONE : undefined);
    expect(await run(server)).toMatchObject({ ...stopped, result: 'The work is done.' });

    const endless = { text: 'Half way.', calls: [{ tool: 'mcp__desk__search', input: { query: 'more' } }] };
    t.model.script = ({ step }) => (step === 'act' ? endless : undefined);
    expect(await run(server)).toMatchObject({ ...stopped, result: 'Half way.' });
  });

  test('cancelling stops the engine, ends queued runs too, and lets the next run go', async () => {
    const agent = t.agent();
    const server = await t.sandbox.serve(agent.folder);
    t.model.script = ({ step, input }) => (step === 'act' && input === 'slow' ? NEVER : undefined);
    const [slow, queued, next] = [
      await submit(server, 'slow'),
      await submit(server, 'queued'),
      await submit(server, 'next'),
    ];
    await until(() => t.steps().includes('act'));

    expect((await server.post(`/api/runs/${queued}/cancel`)).status).toBe(202);
    expect((await agent.ended(queued)).status).toBe('cancelled');
    expect((await t.sandbox.cli(['runs', 'cancel', slow, agent.folder])).code).toBe(0);
    expect((await agent.ended(slow)).status).toBe('cancelled');
    expect((await agent.ended(next)).status).toBe('done');
    expect(t.model.requests.map(({ input }) => input)).not.toContain('queued');
    expect((await server.post(`/api/runs/${next}/cancel`)).status).toBe(409);
  });
});

describe('conversations', () => {
  test('continue their session, count only their own cost, and outlive a lost transcript', async () => {
    const server = await t.sandbox.serve(t.agent({ model: 'sonnet' }).folder);
    const chat = async (message, conversation) => (await server.post('/api/chat', { message, conversation })).body;
    const first = await chat('My name is Unit 7.');
    const second = await chat('What is my name?', first.conversation);
    expect(t.model.requests.at(-1).body).toContain('My name is Unit 7.');
    expect([first.costUsd, second.costUsd]).toEqual([4 * REPLY_COST, 4 * REPLY_COST]);

    const { pid: lastToWork } = await until(() => t.engines().length === 1 && t.engines()[0]);
    await chat('Someone else.');
    expect(t.model.requests.at(-1).body).not.toContain('Unit 7');

    // An engine writes its transcript until it is gone, and only the spare stays.
    await until(() => t.engines().length <= 1 && !t.engines().some(({ pid }) => pid === lastToWork));
    rmSync(join(t.sandbox.env.HOME, '.claude/projects'), { recursive: true });
    expect((await chat('And now?', first.conversation)).status).toBe('done');
    expect(t.model.requests.at(-1).body).toContain('They said: My name is Unit 7.');
  });

  test('go one run at a time, while other runs use the free slots', async () => {
    const agent = t.agent({ concurrency: 3 });
    const server = await t.sandbox.serve(agent.folder);
    let open;
    const gate = new Promise((resolve) => {
      open = resolve;
    });
    t.model.script = ({ input }) => (input === 'first' ? gate : undefined);
    const say = async (message) => (await server.post('/api/chat?wait=false', { message, conversation: 'c' })).body.id;
    await say('first');
    const second = await say('second');

    expect((await run(server, 'other')).status).toBe('done');
    expect(agent.log(second)).toHaveLength(1);
    open();
    expect((await agent.ended(second)).status).toBe('done');
  });
});

describe('memory', () => {
  test('keeps a lesson from each of several runs at once, naming its run, and shows hand edits as notes', async () => {
    const agent = t.agent({ concurrency: 4 });
    const server = await t.sandbox.serve(agent.folder);
    t.model.script = ({ step, input }) => (step === 'reflect' && input !== 'dull' ? `Lesson\n## ${input}` : undefined);
    const runs = await Promise.all(['a', 'b', 'c', 'dull'].map((input) => run(server, input)));

    const file = agent.path('.agentkit/memory.md');
    const entries = readFileSync(file, 'utf8').split('\n## ').slice(1);
    const expected = ['a', 'b', 'c'].map((input, index) => `(run ${runs[index].id})\nLesson ## ${input}\n`);
    expect(entries.map((entry) => entry.slice(11)).sort()).toEqual(expected.sort());

    writeFileSync(file, '\uFEFFAlways greet first.\r\n');
    for (let count = 0; count < 3000; count++) appendFileSync(file, `\n## 2026-01-01\nOld lesson ${count}.\n`);
    t.model.requests.length = 0;
    await run(server, 'dull');
    const { message } = t.model.requests[0];
    expect(message).toMatch(/hints, not orders[\s\S]*\nAlways greet first\.\n\n## 2026[\s\S]*Old lesson 2999\./);
    expect(message.length).toBeLessThan(7000);
  });
});
