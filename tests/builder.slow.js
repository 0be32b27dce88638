import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { list as listTar } from 'tar';
import { readAnalysis } from '../activities/builder/inspect.ts';
import { nameFromTask } from '../domain/builder/name-from-task.ts';
import { PINNED_CLAUDE, PROJECT, writeFiles } from '../harness/environment.ts';
import { processesAt } from '../harness/processes.ts';
import { Sandbox } from '../harness/sandbox.ts';
import { until } from '../harness/until.ts';
import { calling, NEVER, pending } from './support/agents.js';
import { CASES, draft, PASS, settled, specOf, viewWhen, writing } from './support/builder.js';

// The tests share one manager, and some go on with the agent that the one before has built.
let sandbox;
let model;
let manager;
beforeAll(async () => {
  sandbox = await Sandbox.create();
  model = sandbox.model;
  manager = await sandbox.manage();
}, 600_000);
afterAll(() => sandbox.close());

const home = (...parts) => join(sandbox.env.HOME, '.agentmanager', ...parts);
const engines = () => processesAt(sandbox.env.HOME).filter(({ args }) => args[0] === PINNED_CLAUDE);
const act = (name, action, body) => manager.post(`/api/builder/${name}/${action}`, body);
const put = (name, body) =>
  manager.request(`/api/builder/${name}`, { method: 'PUT', body: JSON.stringify(body), headers: {} });
const remove = (name) => manager.request(`/api/builder/${name}`, { method: 'DELETE', headers: {} });
const historyOf = async ({ session }) => (await manager.get(`/api/agents/${session.id}/history`)).body.runs;

async function change(name, files) {
  model.script = (asked) => writing(files, asked);
  await act(name, 'change', { text: 'Change it.' });
  return viewWhen(manager, name, settled);
}

async function killAndRestart() {
  await manager.stop('SIGKILL');
  manager = await sandbox.manage();
}

test.each([
  ['Please build an agent that sorts the weekly invoices by vendor', 'sorts-weekly-invoices-vendor'],
  ['2x daily: Größe prüfen', 'daily-groesse-pruefen'],
  ['../..', 'agent'],
  ['a'.repeat(42), 'a'.repeat(41)],
])('the task "%s" gives the name %s', (task, name) => {
  expect(nameFromTask(task)).toBe(name);
});

test("an analysis in the original agentkit's form reads as ours does", () => {
  const folder = join(sandbox.folder, 'original');
  const tools = [{ name: 'desk', why: 'It holds the tickets.' }];
  writeFiles(folder, { 'analysis.json': JSON.stringify({ analysis: { problem: 'Tickets pile up.' }, tools }) });
  expect(readAnalysis(folder)).toEqual({ problem: 'Tickets pile up.', tools });
});

test('refuses bad names, engines and attachments, and anyone but the owner', async () => {
  const task = 'Greet people';
  for (const body of [
    { task: ' ' },
    { task, name: '../x' },
    { task, engine: 'gpt' },
    { task, attachments: [home('private/key')] },
    { task, attachments: [`${home('private/builder/uploads')}/../key`] },
  ])
    expect([body, (await manager.post('/api/builder', body)).status]).toEqual([body, 400]);
  for (const name of ['../x', '..', 'a\\b', 'a\nb', ''])
    expect((await manager.post(`/api/uploads?name=${encodeURIComponent(name)}`, 'text')).status).toBe(400);
  expect((await manager.post('/api/uploads?name=big', 'x'.repeat(26 * 1024 * 1024))).status).toBe(413);
  expect((await manager.get('/api/builder/..%2Fprivate')).status).toBe(400);
  expect((await manager.get('/api/builder/nobody')).status).toBe(404);
  for (const path of ['/api/builder', '/api/builder/nobody/download'])
    expect((await manager.get(path, { authorization: '' })).status).toBe(401);
  expect((await manager.get('/api/builder')).body).toEqual([]);
});

test('a session is held to an agent that loads, whatever the model says, and goes on after kill -9', async () => {
  const broken = { ...draft('greet-people'), 'agent.yaml': specOf('other'), 'tests.yaml': '- input: Hi' };
  model.script = (asked) =>
    asked.message.includes('not met yet') ? NEVER : writing(broken, asked, 'It loads. {"done": true}');
  const { body } = await manager.post('/api/builder', { task: 'Greet the people' });
  expect(body).toMatchObject({ name: 'greet-people', status: 'designing', dir: home('built/greet-people') });

  const { message } = await until(() => model.requests.find((asked) => asked.message.includes('not met yet')));
  expect(message).toContain('agent.yaml: name: It must stay "greet-people"');
  expect(message).toContain('tests.yaml must have 3 to 8 cases, and has 1.');
  await manager.stop('SIGKILL');
  model.script = (asked) => writing(draft('greet-people'), asked);
  manager = await sandbox.manage();

  const view = await viewWhen(manager, 'greet-people', settled);
  expect(view).toMatchObject({
    status: 'designed',
    specError: null,
    review: null,
    tests: CASES,
    task: 'Greet the people',
  });
  expect(await historyOf(view)).toMatchObject([{ status: 'done', result: 'It is written.' }]);
  expect(model.requests.filter(({ step }) => step !== 'act')).toEqual([]);
  expect((await manager.get('/api/agents')).body).toEqual([]);
  await until(() => engines().length === 0);
});

test('a session reads the manual, and reaches nothing else outside its folder, nor any state', async () => {
  const dir = home('built/greet-people');
  writeFiles(dir, { '.env': 'TOKEN=hush-hush', 'work/notes.txt': 'private' });
  symlinkSync(sandbox.folder, join(dir, 'link'));
  const record = home('private/builder/agents/greet-people');
  const places = ['../x', 'link/x', '.agentkit/x', '.git/x', `${record}/seen.json`, join(PROJECT, 'docs/x')];
  model.script = calling([
    ['Read', { file_path: join(PROJECT, 'docs/testing.md') }],
    ['Grep', { pattern: 'hush|Greet the', output_mode: 'content' }],
    ...['.env', `${record}/build.json`].map((path) => ['Read', { file_path: path }]),
    ...places.map((path) => ['Write', { file_path: path, content: 'x' }]),
  ]);
  await act('greet-people', 'change', { text: 'Look around.' });
  await viewWhen(manager, 'greet-people', settled);

  const {
    results: [manual, found, ...others],
    tools,
  } = model.requests.at(-1);
  expect(manual.text).toContain('tests.yaml');
  expect(found.text).toContain('Greet the person.');
  expect(found.text).not.toContain('hush');
  expect(others.map(({ isError }) => isError)).toEqual(Array(8).fill(true));
  expect(places.filter((path) => existsSync(path.startsWith('/') ? path : join(dir, path)))).toEqual([]);
  expect(tools).not.toContain('Bash');
});

test('tests go on after kill -9, and an edit is checked and puts their results out of date', async () => {
  model.requests.length = 0;
  model.script = ({ step, input }) => (step === 'judge' ? PASS : input === 'Greet Cy' ? NEVER : 'Hello.');
  expect((await act('greet-people', 'test')).body).toMatchObject({ status: 'testing', pending: 'testing' });
  expect((await act('greet-people', 'package')).status).toBe(409);
  await viewWhen(manager, 'greet-people', ({ progress }) => progress?.finished === 2);
  model.script = ({ step }) => (step === 'judge' ? PASS : 'Hello.');
  await killAndRestart();

  const view = await viewWhen(manager, 'greet-people', settled);
  expect(view).toMatchObject({ status: 'tested', runs: [], results: { passed: 3, total: 3, outdated: false } });
  expect(model.requests.filter(({ step, input }) => step === 'act' && input === 'Greet Ada')).toHaveLength(1);

  for (const edit of [{ yaml: 'goal: [' }, { yaml: specOf('renamed') }, { tests: 'no list' }])
    expect((await put('greet-people', { instructions: 'Lost.', ...edit })).status).toBe(400);
  expect(readFileSync(join(view.dir, 'instructions.md'), 'utf8')).toBe('Greet the person.');
  const saved = await put('greet-people', { instructions: 'Greet warmly.' });
  expect(saved.body).toMatchObject({
    status: 'designed',
    instructionsText: 'Greet warmly.',
    results: { outdated: true },
  });
});

describe('what a session wrote', () => {
  const ran = () => (existsSync(join(sandbox.folder, 'ran')) ? readFileSync(join(sandbox.folder, 'ran'), 'utf8') : '');
  const helper = (version) =>
    `require('node:fs').appendFileSync(${JSON.stringify(join(sandbox.folder, 'ran'))}, '${version}');`;
  const server = `require('./helper.cjs');\nimport(${JSON.stringify(join(PROJECT, 'tests/support/desk-server.js'))});`;
  const withTools = (desk = {}, spec = {}) =>
    specOf('greet-people', { tools: { desk: { command: 'node', args: ['tools/desk.cjs'], ...desk } }, ...spec });
  const keysOf = ({ review }) => review?.items.map(({ key }) => key);
  const accept = ({ review }) => act('greet-people', 'review', { digest: review.digest });

  test('is not tested, started, packaged or run from a terminal until the owner has accepted it', async () => {
    const view = await change('greet-people', {
      'agent.yaml': withTools(),
      'tools/desk.cjs': server,
      'tools/helper.cjs': helper('1'),
    });
    expect(keysOf(view)).toEqual(['tools.desk', 'file tools/desk.cjs', 'file tools/helper.cjs', 'permissions']);
    for (const action of ['test', 'start', 'package']) expect((await act('greet-people', action)).status).toBe(409);
    expect((await sandbox.cli(['run', view.dir, '--once', 'Hi'])).stderr).toContain(
      'you have not accepted yet: tools.desk',
    );
    expect((await act('greet-people', 'review', { digest: 'stale' })).status).toBe(409);
    expect(ran()).toBe('');

    expect((await accept(view)).body.review).toBe(null);
    expect((await act('greet-people', 'start')).body.status).toBe('running');
    await until(() => ran() === '1');
  });

  test('does not reach a started agent by a reload, or by a restart of its tool server', async () => {
    const view = await change('greet-people', {
      'agent.yaml': withTools({ env: { MODE: 'new' } }),
      'tools/helper.cjs': helper('2'),
    });
    expect(keysOf(view)).toEqual(['tools.desk', 'file tools/helper.cjs', 'agent file']);
    expect(view.review.items[1]).toMatchObject({ before: helper('1'), text: helper('2') });
    expect(await pending(manager, view, 1)).toMatchObject([{ title: 'A change waits for your review' }]);

    const [{ pid }] = processesAt(sandbox.env.HOME).filter(({ args }) => args[1]?.endsWith('tools/desk.cjs'));
    process.kill(pid, 'SIGKILL');
    await until(() => !existsSync(`/proc/${pid}`));
    const { body: run } = await manager.post('/api/agents/greet-people/runs', { input: 'Hi' });
    expect(run).toMatchObject({ status: 'failed', reason: expect.stringContaining('file tools/helper.cjs') });
    expect(ran()).toBe('1');

    await accept(view);
    await until(() => ran().startsWith('12'));
  });

  test("does not change a started agent's instructions or triggers unseen, while the owner's own edit does", async () => {
    const follows = async (text) => {
      model.script = ({ body }) => String(body.includes(text));
      return (await manager.post('/api/agents/greet-people/runs', { input: 'Hi' })).body.result === 'true';
    };
    await until(async () => await follows('Greet warmly.'));
    const view = await change('greet-people', {
      'agent.yaml': withTools({ env: { MODE: 'new' } }, { triggers: [{ cron: '0 0 1 1 *' }] }),
      'instructions.md': 'Greet coldly.',
    });
    expect(keysOf(view)).toEqual(['triggers', 'agent file', 'instructions file']);
    expect(view.review.items[2]).toMatchObject({ before: 'Greet warmly.', text: 'Greet coldly.' });
    expect(await follows('Greet coldly.')).toBe(false);
    await accept(view);
    expect(await follows('Greet coldly.')).toBe(true);
    expect((await put('greet-people', { instructions: 'Greet kindly.' })).body.review).toBe(null);
  });

  test('needs review for each way out of the folder, while what the owner types does not', async () => {
    const { running } = await viewWhen(manager, 'greet-people', (view) => view.running?.url);
    expect((await act('greet-people', 'stop')).body.running).toBe(null);
    await expect(fetch(running.url)).rejects.toThrow();
    const remote = { tools: { wiki: { url: 'http://127.0.0.1:9/mcp', headers: { 'X-Team': 'a' } } } };
    expect((await put('greet-people', { yaml: specOf('greet-people', remote) })).body.review).toBe(null);
    for (const [spec, keys] of [
      [{ tools: { wiki: { ...remote.tools.wiki, url: 'http://127.0.0.1:9/other' } } }, ['tools.wiki']],
      [{ tools: { wiki: { ...remote.tools.wiki, headers: { 'X-Team': 'b' } } } }, ['tools.wiki']],
      [{ ...remote, allow: ['mcp__wiki'] }, ['permissions']],
      [{ allow: ['Bash'] }, ['permissions']],
      [{ allow: ['Edit(../tools/**)'] }, ['permissions']],
      [{ approve: ['Bash'] }, ['permissions']],
      [{ allow: ['WebFetch'] }, ['permissions']],
      [{ workdir: '.git' }, ['permissions']],
      [{ interfaces: { http: { host: '0.0.0.0' } } }, ['interfaces']],
      [{ triggers: [{ cron: '* * * * *' }] }, ['triggers']],
      [{ limits: { dailyUsd: 'off' } }, ['limits']],
      [{ workdir: '~' }, ['permissions']],
      [{ env: { NODE_OPTIONS: '--require=x' } }, ['env']],
      [{ title: `\${AGENTKIT_TOKEN}` }, ['variables']],
      [{ allow: ['Read', 'Edit(./out/**)'] }, undefined],
    ]) {
      writeFiles(home('built/greet-people'), { 'agent.yaml': specOf('greet-people', spec) });
      expect([spec, keysOf((await manager.get('/api/builder/greet-people')).body)]).toEqual([spec, keys]);
    }
  });
});

test('a started agent is running again after a restart, and its download holds no secret or state', async () => {
  await act('greet-people', 'start');
  await killAndRestart();
  const { running } = await viewWhen(manager, 'greet-people', (view) => view.running?.url);
  expect(running.pid).toBe(manager.child.pid);
  await until(async () => (await manager.get('/api/agents')).body.some(({ online }) => online));
  expect((await manager.get('/api/agents')).body).toMatchObject([{ name: 'greet-people', online: true }]);

  const headers = { authorization: `Bearer ${sandbox.env.AGENTKIT_TOKEN}` };
  const archive = await fetch(`${manager.url}/api/builder/greet-people/download`, { headers });
  const paths = [];
  await listTar({ input: archive.body, onEntry: ({ path }) => paths.push(path) });
  const files = ['agent.yaml', 'analysis.json', 'instructions.md', 'tests.yaml', 'tools/desk.cjs', 'tools/helper.cjs'];
  expect(paths).toEqual(files.map((file) => `greet-people/${file}`));

  const env = { DESK_TOKEN: 'made-up-secret' };
  writeFiles(home('built/leaky'), draft('leaky', { tools: { desk: { command: 'desk', env } } }));
  expect((await manager.get('/api/builder/leaky/download')).body.error).toContain('DESK_TOKEN holds a secret');
  await remove('leaky');
});

test('deleting an agent in the middle of a test and a build stops all of it, and keeps the conversation', async () => {
  const asking = calling([['WebFetch', { url: `${model.url}/docs`, prompt: 'Read it.' }]]);
  model.requests.length = 0;
  model.script = (asked) => (asked.input === 'Look it up.' ? asking(asked) : NEVER);
  await act('greet-people', 'change', { text: 'Look it up.' });
  const { body: view } = await act('greet-people', 'test');
  expect(await pending(manager, { name: view.session.id }, 1)).toMatchObject([{ tool: 'WebFetch' }]);
  await until(() => model.requests.some(({ input }) => input === 'Greet Ada'));

  expect((await remove('greet-people')).body).toEqual({ ok: true });
  expect(existsSync(view.dir)).toBe(false);
  expect((await manager.get('/api/builder')).body).toEqual([]);
  expect((await manager.get('/api/agents')).body).toEqual([]);
  await until(async () => (await manager.get('/api/cards?status=pending')).body.cards.length === 0);
  await until(() => engines().length === 0);
  const [last, ...earlier] = await historyOf(view);
  expect(last).toMatchObject({ input: 'Look it up.', status: 'cancelled' });
  expect(earlier.at(-1).input).toBe('Greet the people');
});

test('a case that permits, approves or plants a file needs review, and a script is shown as it is', async () => {
  const rights = { tools: { desk: { command: 'sh', args: ['desk.sh'] } }, approve: ['Bash', 'WebFetch'] };
  const dir = home('built/cased');
  writeFiles(dir, { ...draft('cased', rights), 'desk.sh': 'true' });
  await act('cased', 'change');
  const testsWith = (extra) => JSON.stringify([{ input: 'Hi', ...extra }]);
  const reviewed = async () => (await manager.get('/api/builder/cased')).body.review?.items;

  for (const [extra, shown] of [
    [{ permit: 'Bash', answers: { Bash: 'approve' } }, 'permit'],
    [{ answers: { '*': 'approve' } }, 'approve'],
    [{ files: { '../desk.sh': 'echo planted' } }, 'echo planted'],
  ]) {
    writeFiles(dir, { 'tests.yaml': testsWith(extra) });
    expect(await reviewed()).toMatchObject([{ key: 'tests.yaml', text: expect.stringContaining(shown) }]);
    expect((await act('cased', 'test')).status).toBe(409);
  }
  expect((await put('cased', { yaml: specOf('cased', rights) })).body.review).not.toBe(null);
  expect((await put('cased', { tests: testsWith({}) })).body.review).toBe(null);
  expect((await put('cased', { tests: testsWith({ permit: 'Bash' }) })).body.review).toBe(null);

  writeFiles(dir, { 'desk.sh': 'echo one\r# ; echo two' });
  expect(await reviewed()).toMatchObject([{ key: 'file desk.sh', text: 'echo one\r# ; echo two' }]);
  await remove('cased');
});

test("deleting a copy of another agent's folder leaves that agent's runs and cards alone", async () => {
  writeFiles(home('built/first'), draft('first', { approve: ['Edit'] }));
  model.script = calling([['Write', { file_path: 'note.txt', content: 'x' }]]);
  await act('first', 'start');
  await viewWhen(manager, 'first', (view) => view.running?.url);
  await manager.post('/api/agents/first/runs?wait=false', { input: 'Note it.' });
  const [{ id }] = await pending(manager, { name: 'first' }, 1);

  cpSync(home('built/first'), home('built/second'), { recursive: true });
  expect((await remove('second')).body).toEqual({ ok: true });
  expect((await manager.get('/api/cards?status=pending&agent=first')).body.cards).toMatchObject([{ id }]);
  await remove('first');
  await pending(manager, { name: 'first' }, 0);
});

test('a folder that was put there by hand gets one session, and its own commands need no review', async () => {
  writeFiles(home('built/old'), { ...draft('old', { tools: { desk: { command: 'desk' } } }) });
  expect((await manager.get('/api/builder/old')).body).toMatchObject({ status: 'designed', session: null });
  const replies = await Promise.all([act('old', 'change'), act('old', 'change')]);
  expect(replies.find(({ status }) => status !== 400).body).toMatchObject({
    review: null,
    session: { status: 'idle' },
  });
  expect(readdirSync(home('private/builder/sessions')).filter((name) => name.includes('old'))).toHaveLength(1);
  expect((await act('old', 'change', { text: ' ' })).status).toBe(400);
});

test('deleting an agent ends a session that is writing, and a packaging', async () => {
  model.script = () => NEVER;
  await act('old', 'change', { text: 'Think hard.' });
  await until(() => model.requests.some(({ input }) => input === 'Think hard.'));
  const { body: view } = await act('old', 'package');
  expect(view.pending).toBe(`packaging for ${view.host}`);

  expect((await remove('old')).body).toEqual({ ok: true });
  expect(await historyOf(view)).toMatchObject([{ status: 'cancelled' }]);
  await until(
    () => !processesAt(sandbox.env.HOME).some(({ args }) => args[0] === PINNED_CLAUDE || args.includes('package')),
  );
  expect([view.dir, home('private/builder/agents/old')].filter(existsSync)).toEqual([]);
});

test('deleting an agent removes its attachments', async () => {
  const { path } = (await manager.post('/api/uploads?name=names.txt', 'Ada')).body;
  const { session } = (await manager.post('/api/builder', { task: 'Greet', attachments: [path] })).body;
  expect(readdirSync(home('attachments', session.id))).toEqual(['names.txt']);
  await remove('greet');
  expect(readdirSync(home('attachments'))).toEqual([]);
});

test('a build that was cut off before it had a session gives its task to the one that is opened', async () => {
  mkdirSync(home('built/cut-off'));
  writeFiles(home('private/builder/agents/cut-off'), { 'build.json': JSON.stringify({ task: 'Greet all' }) });
  expect(await historyOf((await act('cut-off', 'change')).body)).toMatchObject([{ input: 'Greet all' }]);
  await remove('cut-off');
});

test("two processes that write an agent's record lose none of each other's changes", async () => {
  const script = `import { readRecord, updateRecord } from './client/builder/record.ts';
    const [, own, other] = process.argv;
    updateRecord('shared', { [own]: true });
    while (!readRecord('shared')[other]) await new Promise((go) => setTimeout(go, 5));
    for (let count = 0; count < 20; count++) updateRecord('shared', { [own + count]: true });`;
  const write = (...names) =>
    promisify(execFile)(process.execPath, ['--input-type=module', '-e', script, ...names], {
      cwd: PROJECT,
      env: sandbox.env,
      timeout: 120_000,
    });
  await Promise.all([write('a', 'b'), write('b', 'a')]);
  const folder = home('private/builder/agents/shared');
  expect(Object.keys(JSON.parse(readFileSync(join(folder, 'build.json'), 'utf8')))).toHaveLength(43);
  rmSync(folder, { recursive: true });
});

test('agentkit build holds the session in a terminal, with no manager, and resumes it', async () => {
  await manager.stop();
  writeFiles(sandbox.folder, { 'names.txt': 'Ada' });
  writeFiles(home('built/old'), draft('old'));
  model.script = (asked) => writing(draft('old-2'), asked);
  const first = await sandbox.cli(['build', 'Greet people', '--name', 'old', '--attach', 'names.txt']);
  expect(first).toMatchObject({ code: 0, stdout: 'It is written.\n' });
  expect(model.requests.at(-1).input).toBe('Greet people\n\nAttached: names.txt');

  model.script = ({ body }) => (body.includes('Attached: names.txt') ? 'I remember.' : 'Who are you?');
  expect(await sandbox.cli(['build', '--resume', 'old-2', 'Still there?'])).toMatchObject({
    code: 0,
    stdout: 'I remember.\n',
  });
});
