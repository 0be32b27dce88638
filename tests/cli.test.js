import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { AGENTKIT } from '../harness/agent-process.ts';
import { until } from '../harness/until.ts';
import { NEVER, useSandbox } from './support/agents.js';

const t = useSandbox();
const cli = (...args) => t.sandbox.cli(...args);

test('init writes an agent that checks and runs, and never overwrites one', async () => {
  expect((await cli(['init', 'Café Notes'])).stdout).toContain('"cafe-notes"');
  const { stdout } = await cli(['check', 'Café Notes']);
  expect(stdout).toMatch(/^cafe-notes \(cafe-notes\).*engine claude; 0 MCP servers; triggers: none; interfaces: http/);
  expect(stdout).toMatch(/allowed +Read, Grep, Glob\n +asks first +nothing/);

  const run = await cli(['run', 'Café Notes', '--once', '-'], { input: '\uFEFFfrom stdin' });
  expect(run).toMatchObject({ code: 0, stdout: 'The work is done.\n' });
  expect(run.stderr).toMatch(/^\[agentkit\] plan…\n(\[agentkit\] .*\n)+$/);
  expect(t.model.requests[0].input).toBe('from stdin');
  expect(await cli(['init', 'Café Notes'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('already exists'),
  });
});

test('check says whether a key or a sign-in will be billed', async () => {
  const { folder } = t.agent();
  const billed = async (env) => /billed to +(.*)/.exec((await cli(['check', folder], { env })).stdout)[1];
  expect(await billed({})).toContain('the API key from ANTHROPIC_API_KEY');
  expect(await billed({ ANTHROPIC_API_KEY: '' })).toContain('not signed in');

  const signedIn = t.signedIn();
  expect(await billed(signedIn)).toBe('your Claude sign-in');
  expect((await cli(['run', folder, '--once', ''], { env: signedIn })).code).toBe(0);
});

test('an unset variable is named by check and stops run; a misspelt key stops both', async () => {
  const { folder } = t.agent({ desk: { env: { DESK_TOKEN: '${NOT_SET}' } } });
  expect(await cli(['check', folder])).toMatchObject({ code: 0, stderr: expect.stringContaining('${NOT_SET}') });
  expect(await cli(['run', folder])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^agentkit: .*\$\{NOT_SET\} is not set/s),
  });
  const misspelt = t.agent({ aprove: ['Bash'] }).folder;
  for (const command of ['check', 'run']) {
    expect(await cli([command, misspelt])).toMatchObject({ code: 1, stderr: expect.stringMatching(/aprove.*approve/) });
  }
});

test("runs lists, shows and retries runs, the original's among them, with no escape codes from the model", async () => {
  const old = [
    { t: '2026-11-02T10:00:00.000Z', type: 'start', input: 'an old input', source: 'every 10m', conversation: null },
    { t: '2026-11-02T10:00:01.000Z', type: 'act', text: 'an old reply' },
    {
      t: '2026-11-02T10:00:02.000Z',
      type: 'end',
      id: 'mg1-abc123',
      status: 'done',
      result: 'an old reply',
      source: 'every 10m',
      conversation: null,
      costUsd: null,
      ms: 2000,
    },
  ];
  const { folder } = t.agent(
    {},
    { '.agentkit/runs/mg1-abc123.jsonl': old.map((line) => `${JSON.stringify(line)}\n`).join('') },
  );
  t.model.script = ({ step }) => (step === 'act' ? 'new \u001b[2Jreply' : undefined);
  expect((await cli(['runs', 'retry', 'mg1-abc123', folder])).code).toBe(0);

  const runs = JSON.parse((await cli(['runs', 'list', folder, '--json'])).stdout);
  expect(runs).toMatchObject([
    { input: 'an old input', status: 'done' },
    { id: 'mg1-abc123', result: 'an old reply' },
  ]);
  expect((await cli(['runs', folder])).stdout).toMatch(
    /^ID +STARTED +STATUS.*\n.*\nmg1-abc123 +2026-11-0\d \S+ +done +every 10m/,
  );
  expect((await cli(['runs', 'show', runs[0].id, folder])).stdout).toMatch(
    /plan: 1\. Do the work.*Result\nnew reply\n$/s,
  );
  expect(await cli(['runs', 'show', 'nope', folder])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('There is no run "nope"'),
  });
});

test('Ctrl-C cancels a --once run', async () => {
  t.model.script = () => NEVER;
  const command = t.sandbox.launch(['run', t.agent().folder, '--once', 'go']);
  await until(() => t.model.requests.length > 0);
  expect(await command.stop('SIGINT')).toBe(1);
  expect(command.stderr).toMatch(/run \S+ cancelled/);
  expect(t.engines()).toEqual([]);
});

test('--help, --version and mistakes answer as a command line should', async () => {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect((await cli(['--version'])).stdout).toBe(`${version}\n`);
  expect(await cli(['--help'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/init.*check.*run.*runs.*token/s),
  });
  expect(await cli(['chekc'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^agentkit: .*Did you mean check/s),
  });
  expect(await cli(['run', '--port', 'x'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('from 0 to 65535'),
  });
  const tooLarge = await cli(['run', t.agent().folder, '--once', '-'], { input: Buffer.alloc(9e6, 'x') });
  expect(tooLarge).toMatchObject({ code: 1, stderr: expect.stringContaining('limit of 2 MB') });
});

test('a failed --once gives its reason once on a terminal', async () => {
  const { folder } = t.agent({ tools: { broken: { command: 'false' } }, memory: false });
  const line = `${process.execPath} ${AGENTKIT} run ${folder} --once go`;
  const options = { env: t.sandbox.env, extendEnv: false, reject: false };
  const { stdout, exitCode } = await execa('script', ['-qec', line, '/dev/null'], options);
  expect(exitCode).toBe(1);
  expect(stdout.match(/The tool server "broken" exited/g)).toHaveLength(1);
});
