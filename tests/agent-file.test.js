import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { loadAgent } from '../client/agent/load.ts';
import { agentJsonSchema } from '../domain/agent/json-schema.ts';
import { folderWith, HEAD, load } from './support/agent-file-folder.js';

const DEFAULTS = {
  name: 'triage',
  title: 'triage',
  description: '',
  role: '',
  goal: 'Sort tickets.',
  instructions: '',
  engine: 'claude',
  workdir: './work',
  concurrency: 1,
  env: {},
  tools: {},
  allow: [],
  approve: [],
  approveTimeout: 1_800_000,
  notify: [],
  triggers: [],
  loop: { plan: true, check: true, maxSteps: 4 },
  limits: {
    dailyUsd: 25,
    dailyTokens: Infinity,
    dailyRuns: 1000,
    stepTime: 3_600_000,
    stepIdle: 600_000,
    stepCalls: 500,
    backlog: 10_000,
  },
  memory: true,
  interfaces: { http: { port: 7700, host: '127.0.0.1' }, a2a: true, acp: true, mcp: true },
};

test('a name and a goal are enough', () => {
  expect(load('').spec).toEqual(DEFAULTS);
});

test.each(['', ' ""', ' ~'])('a key with the blank value%s has its default', (blank) => {
  const keys = [...Object.keys(DEFAULTS).filter((key) => key !== 'name' && key !== 'goal'), 'model', 'report'];
  expect(load(keys.map((key) => `${key}:${blank}\n`).join('')).spec).toEqual(DEFAULTS);
});

test('the example in the reference loads with every key as written', () => {
  const reference = readFileSync(new URL('../docs/agent-file.md', import.meta.url), 'utf8');
  const folder = folderWith({ 'agent.yaml': /```yaml\n(.*?)```/s.exec(reference)[1], 'instructions.md': 'Be kind.\n' });
  const agent = loadAgent(folder, { JIRA_TOKEN: 'jira-secret', WIKI_TOKEN: 'wiki-secret', TZ: 'UTC' });
  expect(agent).toMatchObject({ instructions: 'Be kind.', unset: [], watched: [join(folder, 'inbox')] });
  expect(agent.spec).toMatchObject({
    role: 'First-line support',
    concurrency: 2,
    env: { TZ: 'UTC' },
    tools: {
      jira: { type: 'stdio', command: 'node', args: ['jira-server.js'], env: { JIRA_TOKEN: 'jira-secret' } },
      wiki: { type: 'http', url: 'https://wiki.example.com/mcp', headers: { Authorization: 'Bearer wiki-secret' } },
    },
    approve: ['mcp__jira__transition'],
    approveTimeout: 5_400_000,
    triggers: [
      { kind: 'every', ms: 600_000, label: 'every 10m' },
      { kind: 'cron', pattern: '0 9 * * 1-5', label: 'cron 0 9 * * 1-5' },
      { kind: 'webhook', path: '/hooks/ticket', label: 'webhook /hooks/ticket' },
      { kind: 'watch', folder: './inbox', label: 'watch ./inbox' },
    ],
    loop: { plan: true, check: true, maxSteps: 6, budgetUsd: 0.5 },
  });
});

test.each([
  ['allow: Read', { allow: ['Read'] }],
  ['approve: Bash(git push:*)', { approve: ['Bash(git push:*)'] }],
  [
    'approve: ["mcp__*", "mcp__j*", mcp__jira]\ntools: {jira: {command: x}}',
    { approve: ['mcp__*', 'mcp__j*', 'mcp__jira'] },
  ],
  ['title: 2024\ndescription: [WIP]', { title: '2024', description: 'WIP' }],
  ['engine: acp:gemini\nmodel: 4.10', { engine: 'acp:gemini', model: '4.10' }],
  ['memory: no', { memory: false }],
  ['memory: "False"', { memory: false }],
  ['loop: {plan: 0, check: "false"}', { loop: { plan: false, check: false } }],
  ['loop: {plan: , check: on}', { loop: { plan: false, check: true } }],
  ['loop: {maxSteps: 99}', { loop: { maxSteps: 20 } }],
  ['loop: {maxSteps: -3}', { loop: { maxSteps: 1 } }],
  ['loop: {maxSteps: 0}', { loop: { maxSteps: 4 } }],
  ['loop: {maxSteps: many}', { loop: { maxSteps: 4 } }],
  ['loop: {budgetUsd: "0.50"}', { loop: { budgetUsd: 0.5 } }],
  ['loop: {budgetUsd: $0.50}', { loop: { budgetUsd: 0.5 } }],
  ['loop: {budgetUsd: 0}', { loop: { budgetUsd: undefined } }],
  ['interfaces: {http: {port: 0}}', { interfaces: { http: { port: 0, host: '127.0.0.1' } } }],
  ['interfaces: {http: {host: "::1"}}', { interfaces: { http: { port: 7700, host: '::1' } } }],
  ['interfaces: {http: true, mcp: off}', { interfaces: { http: { port: 7700 }, mcp: false } }],
  ['interfaces: {http: false}', { interfaces: { http: false, a2a: false, acp: true } }],
  ['report: {token: abc}', { report: undefined }],
  ['report: false\ntriggers: none', { report: undefined, triggers: [] }],
  ['triggers: [webhook: //in]', { triggers: [{ path: '/in', label: 'webhook //in' }] }],
  ['triggers: [webhook: in]', { triggers: [{ path: '/in' }] }],
  ['triggers: [cron: 5/20 9 * * MON]', { triggers: [{ pattern: '5-59/20 9 * * MON' }] }],
  [
    'tools: {db: {command: x, args: [007, 1.10, true, ""], env: {ID: 12345678901234567890, NONE: }}}',
    { tools: { db: { args: ['007', '1.10', 'true', ''], env: { ID: '12345678901234567890', NONE: '' } } } },
  ],
  ['tools: {db: {type: sse, url: "http://localhost/e"}}', { tools: { db: { type: 'sse', headers: {} } } }],
  ['$schema: s.json\nx-base: &base {command: x}\ntools: {db: {<<: *base}}', { tools: { db: { command: 'x' } } }],
  ['memory: false\n---\n# the end\n', { memory: false }],
])('reads %j', (yaml, expected) => {
  expect(load(yaml).spec).toMatchObject(expected);
});

test('a folder is searched for agent.yaml, agent.yml and agent.json, in that order', () => {
  const json = { 'agent.json': JSON.stringify({ name: 'json', goal: 'g', memory: false, model: null }, null, '\t') };
  const yml = { ...json, 'agent.yml': 'name: yml\ngoal: g' };
  expect(loadAgent(folderWith(json), {}).spec).toEqual({
    ...DEFAULTS,
    name: 'json',
    title: 'json',
    goal: 'g',
    memory: false,
  });
  expect(loadAgent(folderWith(yml), {}).spec.name).toBe('yml');
  expect(loadAgent(folderWith({ ...yml, 'agent.yaml': HEAD }), {}).spec.name).toBe('triage');
});

test('a spec file reached through a link has its real folder, and loading creates nothing', () => {
  const folder = folderWith({ 'other.yaml': HEAD });
  const link = join(folderWith({}), 'link');
  symlinkSync(folder, link);
  const agent = loadAgent(join(link, 'other.yaml'), {});
  expect(agent).toMatchObject({
    folder,
    file: join(folder, 'other.yaml'),
    workdir: join(folder, 'work'),
    stateFolder: join(folder, '.agentkit'),
  });
  expect([agent.workdir, agent.stateFolder].filter(existsSync)).toEqual([]);
});

test('~/ is the home folder in workdir and watch', () => {
  expect(load('workdir: ~/repo\ntriggers: [watch: ~/in]', { HOME: '/home/ada' })).toMatchObject({
    workdir: '/home/ada/repo',
    watched: ['/home/ada/in'],
  });
});

test('a byte-order mark, CRLF and blank lines change nothing', () => {
  const folder = folderWith({
    'agent.yaml': '\ufeff\r\nname: triage\r\n\r\ngoal: |\r\n  One.\r\n  Two.\r\ninstructions: how.txt\r\n',
    'how.txt': '\ufeffFirst ${KEPT}.\r\n\r\nSecond.\r\n',
  });
  expect(loadAgent(folder, {})).toMatchObject({
    spec: { goal: 'One.\nTwo.' },
    instructions: 'First ${KEPT}.\n\nSecond.',
  });
});

test('instructions of several lines are inline, even when they end in a file name', () => {
  expect(load('instructions: |\n  Be brief.\n  See notes.md\n').instructions).toBe('Be brief.\nSee notes.md');
});

test("the definition covers the spec's names, the instructions, the tests and the tools' own files", () => {
  const { folder, definitionFiles } = load(
    'instructions: how.md\ntools: {db: {command: ./run.sh, args: [lib/db.js, --config=db.json, lib, /etc/passwd, -v]}}',
    {},
    { 'how.md': '', 'run.sh': '', 'lib/db.js': '', 'db.json': '', 'notes.md': '' },
  );
  const names = ['agent.yaml', 'agent.yml', 'agent.json', 'tests.yaml', 'how.md', 'run.sh', 'lib/db.js', 'db.json'];
  expect(definitionFiles).toEqual(names.map((name) => join(folder, name)));
});

test('agent.schema.json is current (if not, run "node scripts/write-schema.ts")', () => {
  expect(JSON.parse(readFileSync(new URL('../agent.schema.json', import.meta.url), 'utf8'))).toEqual(agentJsonSchema());
});

test('every key has a description for editors and a place in the reference', () => {
  const reference = readFileSync(new URL('../docs/agent-file.md', import.meta.url), 'utf8');
  const keysOf = (schema) =>
    Object.entries(schema?.properties ?? {}).flatMap((entry) => [
      entry,
      ...[entry[1], entry[1].items, entry[1].additionalProperties, entry[1].anyOf?.[0]].flatMap(keysOf),
    ]);
  const keys = keysOf(agentJsonSchema());
  expect(keys.length).toBeGreaterThan(40);
  expect(keys.filter(([key, { description }]) => !description || !reference.includes(`\`${key}\``))).toEqual([]);
});
