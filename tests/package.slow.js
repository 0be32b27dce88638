import { existsSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setUpCodex } from '../harness/engines.ts';
import { PROJECT, writeFiles } from '../harness/environment.ts';
import { StdioProcess } from '../harness/stdio-clients.ts';
import { until, waitLonger } from '../harness/until.ts';
import { calling, useSandbox } from './support/agents.js';
import { launchExecutable, packageAgent, unpackedFolder } from './support/executable.js';
import { standInServiceManager } from './support/service-manager.js';
import { BRIEF } from './support/triggers.js';

waitLonger();

const t = useSandbox();
const SERVER = readFileSync(join(PROJECT, 'bench/tiny-server.js'), 'utf8');
const spec = {
  ...BRIEF,
  name: 'notes',
  engine: 'codex',
  instructions: 'instructions.md',
  tools: {
    notes: { command: 'node', args: ['--no-warnings', 'server.mjs', 'notes.txt'], env: { TOKEN: '${NOTES_TOKEN}' } },
  },
  allow: ['mcp__notes__record'],
};
const env = { NOTES_TOKEN: 'made-up-notes-token' };
let agent;
let packaging;
let executable;

const unpacked = (...parts) => join(unpackedFolder(t.sandbox, 'notes'), ...parts);
const read = (...parts) => readFileSync(unpacked(...parts), 'utf8');
async function run(args, more = {}) {
  const command = launchExecutable(t.sandbox, executable, args, { env: { ...env, ...more } });
  return { code: await command.exited, stdout: command.stdout, stderr: command.stderr };
}

beforeAll(async () => {
  setUpCodex(t.sandbox);
  const files = {
    'instructions.md': 'First.',
    'server.mjs': SERVER,
    'lib/old.txt': '',
    '.env': 'A=b',
    'work/mine': '',
  };
  agent = t.agent(spec, files);
  symlinkSync('lib', agent.path('linked'));
  packaging = await t.sandbox.cli(['package', agent.folder], { env });
  executable = agent.path('dist', `notes-linux-${process.arch}`);
}, 600_000);

test('package lists what it shipped, what it left out and what must be installed', () => {
  expect(packaging.stderr).toContain('Trying the executable');
  expect(packaging.stdout.split('\n').slice(1)).toEqual([
    "It holds agentkit, Node, the Temporal server and the agent's files:",
    ...['agent.yaml', 'instructions.md', 'lib/old.txt', 'linked', 'server.mjs'].map((file) => `  ${file}`),
    'Left out:',
    '  .env, as it may hold a secret',
    'Where it runs, it needs:',
    '  the engine codex, installed and signed in',
    '  these variables: NOTES_TOKEN',
    '',
  ]);
});

test('unpacking that was killed is done again, by two processes at once', async () => {
  const killed = await launchExecutable(t.sandbox, executable, ['check']).said(/Unpacking/);
  await until(() => existsSync(unpacked('.agentkit/runtime')));
  await killed.stop('SIGKILL');

  for (const { code, stdout } of await Promise.all([run(['check']), run(['check'])])) {
    expect([code, stdout]).toEqual([0, expect.stringContaining('notes (notes): engine codex')]);
  }
  expect(readdirSync(unpacked('.agentkit/runtime'))).toEqual([expect.stringMatching(/^\w+$/)]);
  expect(readdirSync(unpacked())).toEqual([
    '.agentkit',
    'agent.yaml',
    'instructions.md',
    'lib',
    'linked',
    'server.mjs',
  ]);
  expect(readdirSync(unpacked('linked'))).toEqual(['old.txt']);
});

test("it takes the folder's commands with no folder named, and runs a tool on its own Node, flags and all", async () => {
  t.model.script = calling([['mcp__notes__record', { note: 'one' }]]);
  expect(await run(['--once', 'go'])).toMatchObject({ code: 0, stdout: expect.stringContaining('Recorded one') });
  expect(read('work/notes.txt')).toBe('one\n');
  expect((await run(['runs'])).stdout).toContain('done');
  expect(await run(['inbox'])).toMatchObject({ code: 0 });
  expect((await run(['--help'])).stdout).not.toMatch(/^ {2}(init|package) /m);

  const stdio = new StdioProcess('mcp', { executable }, { ...t.sandbox.env, ...env });
  const { tools } = await (await stdio.mcp()).listTools();
  await stdio.hangUp();
  expect(tools).not.toHaveLength(0);

  const editor = new StdioProcess('acp', { executable }, { ...t.sandbox.env, ...env });
  editor.child.stdin.write(
    `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params: { protocolVersion: 1 } })}\n`,
  );
  await until(() => editor.stdout.endsWith('\n'));
  await editor.hangUp();
  expect(JSON.parse(editor.stdout).result.agentInfo.name).toBe('notes');
});

test("another agent cannot read an executable's key or state, whatever its rules", async () => {
  const other = t.agent({ ...BRIEF, allow: ['Read(~/**)'] });
  const files = [
    unpacked('instructions.md'),
    unpacked('.agentkit/home/private/key'),
    unpacked('.agentkit/shipped.json'),
  ];
  t.model.script = calling(files.map((path) => ['Read', { file_path: path }]));
  const [open, ...closed] = JSON.parse((await t.once(other)).run.result);
  expect(existsSync(files[1])).toBe(true);
  expect(open.text).toContain('First.');
  expect(closed.map(({ text }) => text)).toEqual(Array(2).fill(expect.stringContaining('denied')));
});

test('its service starts the executable from a bare environment', async () => {
  const system = standInServiceManager(t.sandbox);
  const installing = run(['service', 'install']);
  await Promise.race([installing, until(system.isLoaded)]);
  const command = system.commandOfUnit(join(t.sandbox.env.HOME, '.config/systemd/user/agentkit-notes.service'));
  const started = system.start(command);
  try {
    expect(command.join(' ')).toContain(executable);
    expect(await installing).toMatchObject({ code: 0, stdout: expect.stringContaining('notes is running.') });
  } finally {
    started.child.kill();
    await started.exited;
  }
  expect((await run(['service', 'uninstall'])).stdout).toContain('uninstalled');
});

test('edits stay until a newer build replaces the files that it shipped, and nothing is lost then', async () => {
  writeFiles(unpacked(), { 'instructions.md': 'Edited.', 'own.md': 'Mine.', '.agentkit/memory.md': 'A lesson.' });
  await run(['--version']);
  expect(read('instructions.md')).toBe('Edited.');

  writeFiles(agent.folder, { 'instructions.md': 'Second.' });
  for (const name of ['linked', 'lib']) rmSync(agent.path(name), { recursive: true });
  writeFiles(unpacked(), { '.agentkit/runtime/earlier/dist/agentkit.js': '', '.agentkit/runtime/.DS_Store': '' });
  const older = join(t.sandbox.folder, 'older-notes');
  renameSync(executable, older);
  await packageAgent(t.sandbox, agent.folder, { out: agent.path('dist') });
  const { stderr } = await run(['--version']);

  expect([read('instructions.md'), read('own.md'), read('.agentkit/memory.md')]).toEqual([
    'Second.',
    'Mine.',
    'A lesson.',
  ]);
  expect(readFileSync(join(/Your version is in (.+)\./.exec(stderr)[1], 'instructions.md'), 'utf8')).toBe('Edited.');
  expect(readdirSync(unpacked()).filter((name) => name.startsWith('li'))).toEqual([]);
  expect(readdirSync(unpacked('.agentkit/runtime'))).toEqual(['.DS_Store', expect.stringMatching(/^[\da-f]+$/)]);

  const refused = launchExecutable(t.sandbox, older, ['check']);
  expect([await refused.exited, read('instructions.md')]).toEqual([1, 'Second.']);
  expect(refused.stderr).toContain('"older-notes roll-back"');
  expect(await launchExecutable(t.sandbox, older, ['roll-back']).exited).toBe(0);
  expect(read('instructions.md')).toBe('First.');
});

test('AGENTKIT_HOME is refused if it holds another agent, or cannot be written', async () => {
  const home = join(t.sandbox.folder, 'taken');
  writeFiles(home, { '.agentkit/shipped.json': '{"name": "other"}', 'agent.yaml': 'name: other' });
  expect((await run(['check'], { AGENTKIT_HOME: home })).stderr).toContain('holds the agent "other"');
  expect(readdirSync(unpackedFolder(t.sandbox, '.elsewhere'))).toHaveLength(1);
  const { code, stderr } = await run(['check'], { AGENTKIT_HOME: join(home, 'agent.yaml/below') });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^agentkit: Cannot unpack: ENOTDIR.*Set AGENTKIT_HOME/)]);
});

test('a server that cannot be unpacked stops the start, with the cause', async () => {
  const home = join(t.sandbox.folder, 'blocked');
  writeFiles(home, { '.agentkit/bin': 'A file, where a folder must go.' });
  const { code, stderr } = await run(['check'], { AGENTKIT_HOME: home, AGENTKIT_TEMPORAL_BIN: '' });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/agentkit: Cannot unpack: ENOTDIR.*bin\/temporal/)]);
});

test.each([
  [
    'a secret written in the spec',
    { triggers: [{ webhook: '/in', secret: 'made-up-secret' }] },
    {},
    /line \d+: triggers\[0\]\.secret holds a secret/,
  ],
  [
    "a variable's secret in a file",
    { env: ['NOTES_TOKEN'] },
    { 'notes.md': env.NOTES_TOKEN },
    /notes\.md holds the value of \$\{NOTES_TOKEN\}/,
  ],
  [
    'instructions outside the folder',
    { instructions: '../notes/instructions.md' },
    {},
    /needs a file that is not shipped/,
  ],
  [
    'a script that imports what is not shipped',
    { tools: { notes: { command: 'node', args: ['server.mjs'] } } },
    { 'server.mjs': "import '../notes/server.mjs';" },
    /failed its test, so it was not kept\. tools\.notes needs a file that is not shipped/,
  ],
])('package refuses %s, and writes nothing', async (_, keys, files, message) => {
  const { folder, path } = t.agent(keys, files);
  const { code, stderr } = await t.sandbox.cli(['package', folder], { env });
  expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
  expect(existsSync(path('dist'))).toBe(false);
});
