// The limits of docs/limits.md on size, nesting and count, each just under and far over.
import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { AGENTKIT } from '../../harness/agent-process.ts';
import { writeFiles } from '../../harness/environment.ts';
import { Sandbox } from '../../harness/sandbox.ts';
import { calling } from '../support/agents.js';
import { BRIEF } from '../support/triggers.js';

const MB = 2 ** 20;
const env = { NODE_OPTIONS: '--max-old-space-size=384' };
/** Processor time, which a busy machine does not stretch. */
const MOST_SECONDS = 10;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const lines = (count, make) => `${times(count, make).join('\n')}\n`;
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

let sandbox;
let folder;
let manager;
let agent;
let spentBefore;

function secondsSpent() {
  const fields = readFileSync(`/proc/${manager.child.pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

beforeAll(async () => {
  sandbox = await Sandbox.create();
  const rules = { allow: ['Bash', 'Read'], approve: ['Bash(touch:*)'] };
  // Filtered, so that a body is read in full and no model has to take it.
  const triggers = [{ webhook: '/in', filter: { 'a.b': 'c' } }];
  folder = sandbox.writeAgent({ name: 'limits', ...BRIEF, ...rules, triggers });
  manager = await (await sandbox.manage([folder], { env })).said(/ is running\./);
  agent = /chat and API: ([^\s"]+)/.exec(manager.stderr)[1];
});
beforeEach(() => {
  spentBefore = secondsSpent();
});
afterEach(() => expect(secondsSpent() - spentBefore).toBeLessThan(MOST_SECONDS));
afterAll(() => sandbox.close());

/** A command that only reads files. The kernel ends it past the cap. */
async function reading(args, files, input) {
  const at = join(sandbox.folder, 'files');
  writeFiles(at, { 'agent.yaml': 'name: files\ngoal: g\n', ...files });
  const capped = ['prlimit', `--cpu=${MOST_SECONDS}`, process.execPath, AGENTKIT];
  const { code, stderr } = await sandbox.cli([...args, at], { env, input, command: capped });
  expect([0, 1]).toContain(code);
  return code === 0 ? 'fine' : stderr;
}

async function post(url, body, headers = {}) {
  const answer = await manager.request(url, { method: 'POST', body, headers });
  return answer.status < 300 && !answer.body.error ? 'fine' : `${answer.status} ${JSON.stringify(answer.body.error)}`;
}

describe('the agent file', () => {
  const check = (yaml) => reading(['check'], { 'agent.yaml': `name: files\ngoal: g\n${yaml}` });
  const values = (count) => lines(count / 500, (n) => `x-${n}: [${'a,'.repeat(499)}]`);

  test.each([
    ['bytes', (n) => `# ${'a'.repeat(n)}`, MB - 30, 50 * MB, /over 1 MiB/],
    ['blank lines', (n) => '\n'.repeat(n), MB - 30, 50 * MB, /over 1 MiB/],
    ['variables', (n) => `title: ${'${HOME}'.repeat(n)}`, 140_000, 5e6, /over 1 MiB/],
    ['values', values, 19_500, 500_000, /20000 values/],
    ['levels', (n) => `x-a: ${nested(n)}`, 31, 70_000, /less deeply/],
    [
      'uses of an anchor',
      (n) => `x-a: &a b\n${lines(n / 9, (at) => `x-${at}: [${'*a,'.repeat(9)}]`)}`,
      990,
      49_500,
      /anchor/,
    ],
    ['rules', (n) => `allow:\n${lines(n, (at) => `- Edit(./${at}/*a*b*)`)}`, 1000, 19_000, /in one list/],
    ['schedules', (n) => `triggers:\n${lines(n, (at) => `- cron: ${at % 60} 9 * * *`)}`, 1000, 9000, /in one list/],
    ['webhooks', (n) => `triggers:\n${lines(n, (at) => `- webhook: /in/${at}`)}`, 1000, 9000, /in one list/],
    ["a rule's characters", (n) => `allow: Bash(${'a'.repeat(n - 6)})`, 1000, 1e6, /1000 characters/],
    ['wildcards in a name', (n) => `allow: Read(${'*a'.repeat(n)})`, 3, 400, /more than 3/],
    ['days', (n) => `approveTimeout: ${n}d`, 100_000, 1e20, /Write a duration/],
  ])('%s', async (_, make, under, over, refusal) => {
    expect(await check(make(under))).toBe('fine');
    expect(await check(make(over))).toMatch(refusal);
  });

  test.each(['-', '[', '{', ',', '"', ']\n', '*a ', '\ta: b\n', '---\n', '? ', '“a”: b\n'])(
    'full of %j',
    async (junk) => {
      for (const bytes of [70_000, 150_000, 1e6]) {
        const answer = await check(`x-a: [\n${junk.repeat(bytes / Buffer.byteLength(junk))}`);
        expect(answer).toMatch(/agent.yaml:\d+: /);
        expect(answer.length).toBeLessThan(100_000);
      }
    },
  );

  test('a mistake in each value', async () => {
    const servers = lines(900, (id) => ` s${id}: {${times(20, (key) => `k${key}: a`)}}`);
    expect(await check(`tools:\n${servers}`)).toMatch(/…and 17900 more/);
  });
});

describe('other files', () => {
  test('test cases', async () => {
    const cases = (count) => ({ 'tests.yaml': `${'- input: a\n'.repeat(count - 1)}- inptu: a\n` });
    expect(await reading(['test'], cases(200))).toMatch(/tests.yaml:200: inptu/);
    expect(await reading(['test'], cases(90_000))).toMatch(/in one list/);
    expect(await reading(['test'], cases(201))).toMatch(/1 to 200 cases/);
  });

  test("a suite's copy and an executable", async () => {
    const files = { 'tests.yaml': '- input: a\n  expect: b\n' };
    const bulk = join(sandbox.folder, 'files/bulk');
    writeFiles(sandbox.folder, { 'files/bulk': '' });
    truncateSync(bulk, 20_000 * MB);
    expect(await reading(['test'], files)).toMatch(/too much to copy/);
    expect(await reading(['package'], files)).toMatch(/an executable holds 200 MB/);
    truncateSync(bulk, 0);
  });

  test('stdin', async () => {
    expect(await reading(['run', '--once', '-'], {}, 'é'.repeat(100 * MB))).toMatch(/over the limit of 2 MB/);
  });

  test('memory.md', async () => {
    const file = join(folder, '.agentkit/memory.md');
    const lesson = `## 2027-01-01 (run a)\n${'Ask first. '.repeat(20)}\n`;
    writeFileSync(file, lesson.repeat((63 * MB) / lesson.length));
    expect((await manager.get('/api/agents/limits/memory?q=first')).status).toBe(200);
    truncateSync(file, 5000 * MB);
    expect((await manager.get('/api/agents/limits/memory')).body.error).toMatch(/over 64 MB/);
    truncateSync(file, 0);
  });
});

describe('a webhook body', () => {
  const part = '--edge\r\nContent-Disposition: form-data; name="a"\r\n\r\nb\r\n';
  const fill = (bytes, piece) => piece.repeat(bytes / piece.length);
  const FORM = 'application/x-www-form-urlencoded';

  test.each([
    ['of escapes', 'application/json', (n) => `"${fill(n, '\\n')}"`],
    ['of numbers', 'application/json', (n) => `{"a":[${fill(n, '1,')}1]}`],
    ['of nested lists', 'application/json', (n) => `{"a":${nested(n / 2)}}`],
    ['of spaces', 'text/plain', (n) => `a${fill(n, ' ')}b`],
    ['of form fields', FORM, (n) => fill(n, 'a=%41&')],
    ['of one form field', FORM, (n) => `a=${fill(n, '%41')}`],
    ['of parts', 'multipart/form-data; boundary=edge', (n) => `${fill(n, part)}--edge--\r\n`],
  ])('%s', async (_, type, make) => {
    const headers = { 'content-type': type };
    expect(await post(`${agent}/in`, make(2 * MB - 20), headers)).toBe('fine');
    expect(await post(`${agent}/in`, make(100 * MB), headers)).toMatch(/^413 .*2 MB/);
  });

  test('that is small until it is unpacked', async () => {
    expect(await post(`${agent}/in`, gzipSync(Buffer.alloc(500 * MB)), { 'content-encoding': 'gzip' })).toMatch(/^413/);
  });
});

describe('the API', () => {
  const a2a = (message) =>
    `{"jsonrpc":"2.0","id":1,"method":"message/send","params":{"message":{"kind":"message","role":"user","parts":[{"kind":"text","text":"a"}],${message}}}}`;

  test.each([
    ['bytes', '/api/runs', (n) => `{"input":"a"${' '.repeat(n)}}`, 2 * MB - 20, 100 * MB, /^413/],
    ["an input's levels", '/api/runs', (n) => `{"input":${nested(n)}}`, 64, 1e6, /^400 .*64 deep/],
    [
      'answers at once',
      '/api/cards',
      (n) => JSON.stringify({ answers: times(n, () => ({ id: 'a' })) }),
      500,
      150_000,
      /^400 .*500/,
    ],
    [
      "an edit's levels",
      '/api/cards',
      (n) => `{"answers":[{"id":"a","input":{"a":${nested(n)}}}]}`,
      63,
      1e6,
      /^400 .*64 deep/,
    ],
    [
      'a note',
      '/api/cards',
      (n) => JSON.stringify({ answers: [{ id: 'a', note: 'a'.repeat(n) }] }),
      20_000,
      2e6,
      /^400 .*20000/,
    ],
    ['an A2A id', '/a2a', (n) => a2a(`"messageId":"${'a'.repeat(n)}"`), 200, 2e6, /200/],
  ])('%s', async (_, path, make, under, over, refusal) => {
    expect(await post(agent + path, make(under))).toBe('fine');
    expect(await post(agent + path, make(over))).toMatch(refusal);
  });

  test('a body that is all mistakes gets a short answer', async () => {
    expect((await post(`${agent}/api/cards`, `{"answers":[${'1,'.repeat(1e6)}1]}`)).length).toBeLessThan(10_000);
  });

  test("the builder's uploads and task", async () => {
    expect(await post('/api/uploads?name=a', Buffer.alloc(25 * MB))).toBe('fine');
    expect(await post('/api/uploads?name=a', Buffer.alloc(300 * MB))).toMatch(/^413 .*25 MB/);
    expect(await post('/api/builder', JSON.stringify({ task: 'a'.repeat(2e6) }))).toMatch(/100,000 characters/);
    expect(await post('/api/builder', JSON.stringify({ task: 'a', attachments: times(4e5, () => 'a') }))).toMatch(
      /20 files/,
    );
  });

  test.each([
    ['runs', (n) => ({ runs: times(n, (id) => ({ id: `r${id}`, status: 'done', at: 1 })) }), 50, 40_000],
    ['open cards', (n) => ({ waiting: times(n, (id) => `c${id}`) }), 5000, 150_000],
  ])("a check-in's %s", async (_, make, under, over) => {
    const { stdout } = await sandbox.cli(['token', 'create', `far-${under}`, '--role', 'reporter']);
    const checkIn = ({ runs, waiting = [] }) => {
      const extended = {
        instance: 'one',
        temporal: 'other',
        now: 1,
        online: true,
        open: {},
        waiting,
        askedAgain: [],
        cards: [],
      };
      const body = JSON.stringify({ agent: { name: `far-${under}`, host: 'box' }, runs, extended });
      return post('/api/agentkit/report', body, { authorization: `Bearer ${stdout.trim()}` });
    };
    expect(await checkIn(make(under))).toBe('fine');
    expect(await checkIn(make(over))).toMatch(new RegExp(`^400 .*${under}`));
  });
});

describe("a model's call", () => {
  const bash = (command) => ['Bash', { command }];
  const card = (more) => ['mcp__agentkit__emit_owner_card', { type: 'info', title: 'a', ...more }];
  const inShells = (count) => times(count, () => 0).reduce((line) => `sh -c ${JSON.stringify(line)}`, 'true a');

  /** Why agentkit refused each of the calls that it did. */
  async function refusalsOf(...calls) {
    sandbox.model.script = calling(calls);
    const { body } = await manager.post(`${agent}/api/runs`, { input: 'go' });
    sandbox.model.requests.length = 0;
    const { body: events } = await manager.get(`${agent}/api/runs/${body.id}`);
    expect(body.status).toBe('done');
    return events.filter(({ type }) => type === 'call_refused').map(({ reason }) => reason);
  }

  test.each([
    ["a line's characters", (n) => bash(`true ${'a'.repeat(n - 5)}`), 100_000, 1e6, /100000 characters/],
    ["a line's words", (n) => bash(`true${' a'.repeat(n - 1)}`), 1000, 49_000, /1000 words/],
    ["a line's levels", (n) => bash(`${'( '.repeat(n)}true${' )'.repeat(n)}`), 15, 24_000, /could not be checked/],
    ['inner shells', (n) => bash(inShells(n)), 3, 12, /3 inner shells/],
    ['folders', (n) => bash(lines(n, (at) => `cd d${at}`)), 5, 490, /changes folder too often/],
    ['a path', (n) => card({ attachments: [`${'./'.repeat(n / 2 - 1)}a`] }), 4096, 1e6, /4096 characters/],
    ["a card's bytes", (n) => card({ reportContent: 'a'.repeat(n) }), 255 * 1024, 3 * MB, /256 KB/],
    ["a card's levels", (n) => card({ metadata: { a: JSON.parse(nested(n)) } }), 60, 200, /deep/],
    ["a card's buttons", (n) => card({ actions: times(n, (id) => ({ id: `a${id}`, label: 'a' })) }), 8, 20_000, /8/],
  ])('%s', async (_, make, under, over, refusal) => {
    writeFiles(folder, { 'work/a': 'a' });
    expect(await refusalsOf(make(under), make(over))).toEqual([expect.stringMatching(refusal)]);
  });

  test.each(['a/', 'b/../'])('names like %s, in each folder that a line may be in', async (step) => {
    const paths = (names) => times(names / 1500, (at) => `${step.repeat(1500 / (step.split('/').length - 1))}${at}`);
    const line = (moves, names) => bash(`${lines(moves, (at) => `cd d${at}`)}true ${paths(names).join(' ')}`);
    const refusals = await refusalsOf(line(1, 24_000), line(5, 1500), line(5, 36_000));
    expect(refusals).toEqual([expect.stringMatching(/too many paths/)]);
  });

  test('attachments', async () => {
    writeFiles(folder, { 'work/under': 'a'.repeat(25 * MB), 'work/over': '' });
    truncateSync(join(folder, 'work/over'), 5000 * MB);
    const calls = ['under', 'over'].map((name) => card({ attachments: [name] }));
    expect(await refusalsOf(...calls)).toEqual([expect.stringMatching(/25 MB/)]);
  });
});
