import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { writeFiles } from '../harness/environment.ts';
import { signal } from '../harness/processes.ts';
import { until, waitLonger } from '../harness/until.ts';
import { calling, useSandbox } from './support/agents.js';
import { standInServiceManager } from './support/service-manager.js';

waitLonger();

const AWKWARD = `it's a "100%h" $HOME \${USER} \\ <&> é`;
const t = useSandbox();
const inHome = (...parts) => join(t.sandbox.env.HOME, ...parts);
const unitOf = (name) => inHome('.config/systemd/user', `${name}.service`);
const service = (args, env) => t.sandbox.cli(['service', ...args], { env });
let system;
let started;

beforeAll(() => {
  system = standInServiceManager(t.sandbox);
  t.sandbox.env.AGENTMGR_HOME = inHome(AWKWARD);
  writeFiles(inHome(), { '.profile': 'echo Welcome; export FROM_PROFILE=set-at-login\n' });
});

afterEach(() => {
  started?.child.kill('SIGKILL');
  system.clear('loaded', 'orders', 'no-session', 'on-enable');
});

afterAll(() => {
  for (const { pid } of t.processes()) signal(pid, 'SIGKILL');
});

/** Installs, and plays the system's part once that has been told to start the service. */
async function installAndStart(args, env, commandOf) {
  const installing = t.sandbox.launch(['service', 'install', ...args], { env });
  await until(() => system.isLoaded() || installing.child.exitCode !== null);
  expect(installing.stderr).not.toContain('agentkit: ');
  started = system.start(commandOf());
  const code = await installing.exited;
  const { stdout, stderr } = installing;
  return { code, stdout, stderr, url: /(?:manager|chat and API): (\S+)/.exec(stdout)?.[1] };
}

function asOwner(url, path, body) {
  const headers = { authorization: `Bearer ${t.sandbox.env.AGENTKIT_TOKEN}`, 'content-type': 'application/json' };
  return fetch(url + path, { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body) }).then((answer) =>
    answer.json(),
  );
}

test('a systemd unit starts the agent from a bare environment, keeps its secrets private and logs its last words', async () => {
  const env = { FROM_PROFILE: 'set-at-login', DESK_TOKEN: `only in the terminal ${AWKWARD}\n`, UNRELATED: 'x' };
  const desk = { env: { A: `\${FROM_PROFILE}`, B: `\${DESK_TOKEN}` } };
  const agent = t.agent({ desk, allow: ['Read'], workdir: '.' });
  const folder = join(t.sandbox.folder, AWKWARD);
  renameSync(agent.folder, folder);
  const unit = unitOf(`agentkit-${agent.name}`);
  const log = join(folder, 'agent.log');
  system.set('linger', 'Linger=no');

  const installed = await installAndStart([folder], env, () => system.commandOfUnit(unit));
  expect(installed.code).toBe(0);
  expect(installed.stderr).toContain('loginctl enable-linger');
  expect(installed.stdout).toMatch(/kept from this terminal.*ANTHROPIC_API_KEY.*DESK_TOKEN/);
  expect(installed.stdout).not.toMatch(/FROM_PROFILE|UNRELATED/);
  expect(system.orders().slice(-2)).toEqual(
    ['enable', 'restart'].map((order) => `systemctl --user ${order} agentkit-${agent.name}.service`),
  );
  expect(readFileSync(unit, 'utf8')).toMatch(/^Restart=always$.*^KillMode=mixed$/ms);
  const holders = [...t.filesHolding('only in the terminal'), ...t.filesHolding(t.sandbox.env.AGENTKIT_TOKEN)];
  expect(new Set(holders).size).toBe(1);
  for (const file of [holders[0], log]) expect(statSync(file).mode & 0o777).toBe(0o600);

  t.model.script = calling([['Read', { file_path: log }]]);
  const run = await asOwner(installed.url, '/api/runs', { input: 'Find the sign-in link.' });
  expect(run).toMatchObject({ status: 'done', result: expect.not.stringContaining('sign-in?code') });
  expect(t.toolServers()[0].environment).toEqual(expect.arrayContaining(['A=set-at-login', `B=${env.DESK_TOKEN}`]));
  expect((await service(['status', folder])).stdout).toBe(`installed (${unit}); running\nlog: ${log}\n`);

  const running = () => t.processes().find(({ args }) => args[2] === 'run');
  process.kill(running().pid, 'SIGKILL');
  expect(await started.exited).toBe(1);
  writeFileSync(join(folder, 'agent.yaml'), 'name: [');
  started = system.start(system.commandOfUnit(unit));
  expect(await started.exited).toBe(1);
  system.clear('loaded');
  const { stdout } = await service(['status', folder]);
  expect(stdout).toMatch(/; not running\n.*was ended by SIGKILL.*agent\.yaml.*exited with code 1/s);

  const namesake = t.agent({ name: agent.name });
  expect((await service(['install', namesake.folder])).stderr).toContain(`belongs to ${folder}`);
  rmSync(folder, { recursive: true });
  started = system.start(system.commandOfUnit(unit));
  expect(await started.exited).toBe(1);
  expect(existsSync(folder)).toBe(false);
  expect((await service(['uninstall', agent.name])).stdout).toBe(`uninstalled (${unit})\n`);
  expect(system.orders()).toContain(`systemctl --user disable --now agentkit-${agent.name}.service`);
  expect([unit, holders[0]].filter(existsSync)).toEqual([]);
  expect(await service(['status', namesake.folder])).toMatchObject({ code: 0, stdout: 'not installed\n' });
});

test('a launchd file starts the manager with its options, and SIGTERM stops it in good order', async () => {
  // The lock's native code is chosen by the platform, so it is loaded before the disguise.
  const disguise = join(t.sandbox.folder, 'darwin.cjs');
  const lock = JSON.stringify(join(import.meta.dirname, '../node_modules/fs-native-extensions'));
  writeFileSync(disguise, `require(${lock}); Object.defineProperty(process, 'platform', { value: 'darwin' });`);
  const env = { NODE_OPTIONS: `--require ${disguise}` };
  const file = inHome('Library/LaunchAgents/dev.agentkit.plist');

  const installed = await installAndStart(
    ['--manager', '--port', '0'],
    env,
    () => system.readPlist(file).ProgramArguments,
  );
  expect(system.readPlist(file)).toMatchObject({ Label: 'dev.agentkit', RunAtLoad: true, KeepAlive: true });
  expect(system.orders().at(-1)).toBe(`launchctl bootstrap gui/${process.getuid()} ${file}`);
  expect(installed.url).not.toContain('4717');
  expect(installed.stdout).toMatch(/kept from this terminal.*ANTHROPIC_API_KEY/);
  expect(await asOwner(installed.url, '/api/health')).toEqual({ ok: true });

  started.child.kill('SIGTERM');
  expect(await started.exited).toBe(0);
  expect(t.processes().filter(({ args }) => args[2] === 'serve')).toEqual([]);
  expect(readFileSync(inHome(AWKWARD, 'private/manager.log'), 'utf8')).toMatch(/Z \[service\] Stopped\.\n$/);
  expect((await service(['uninstall', '--manager'], env)).stdout).toBe(`uninstalled (${file})\n`);
  expect(system.isLoaded()).toBe(false);
});

test("the manager installs over a crashing one despite a profile's background job, and starts without a deleted agent", async () => {
  const agent = t.agent();
  const log = inHome(AWKWARD, 'private/manager.log');
  const crash =
    'echo "$(date -u +%FT%T.%3NZ) [service] agentkit exited with code 1." >> "$AGENTMGR_HOME/private/manager.log"';
  system.set('on-enable', crash);
  writeFiles(inHome(), { '.profile': 'sleep 600 &\n' });
  const installed = await installAndStart(['--manager', agent.folder, '--port', '0'], {}, () => {
    writeFiles(inHome(), { '.profile': '' });
    rmSync(agent.folder, { recursive: true });
    return system.commandOfUnit(unitOf('agentkit'));
  });
  expect(installed).toMatchObject({ code: 0, stdout: expect.stringContaining('agent.yaml is gone, and is left out') });
  expect(readFileSync(log, 'utf8')).toContain('exited with code 1');
  expect(await asOwner(installed.url, '/api/health')).toEqual({ ok: true });
  expect(t.processes().filter(({ args }) => args.join(' ').startsWith('sleep 600'))).toEqual([]);
  await service(['uninstall', '--manager']);
});

test('install names the engine, tool command and variable that the service would lack, and installs nothing', async () => {
  const agent = t.agent({ tools: { lost: { command: 'no-such-server' } }, env: { KEY: `\${NEVER_SET}` } });
  const { code, stderr } = await service(['install', agent.folder], { AGENTKIT_CLAUDE_BIN: 'no-such-engine' });
  expect(code).toBe(1);
  expect(stderr).toMatch(/Nothing was installed.*NEVER_SET.*no-such-engine.*no-such-server/s);
  expect(system.orders()).toEqual([]);
  expect(t.filesHolding(t.sandbox.env.AGENTKIT_TOKEN)).toEqual([]);
});

test('install says what to do about a login shell that starts nothing, no session, and a wrong option', async () => {
  expect((await service(['install', '--manager'], { SHELL: '/bin/false' })).stderr).toMatch(
    /login shell \(\/bin\/false\).*SHELL=/s,
  );
  system.set('no-session');
  expect((await service(['install', '--manager'])).stderr).toMatch(/Failed to connect to bus\n.*not through su/);
  expect(existsSync(unitOf('agentkit'))).toBe(false);
  expect((await service(['install', 'one', 'two'])).stderr).toContain('add --manager');
});

test('an install that is interrupted leaves no secret behind', async () => {
  writeFiles(inHome(), { '.profile': ': > "$HOME/logging-in"; sleep 600\n' });
  const env = { AGENTKIT_REPORT_TOKEN: 'only-in-the-draft' };
  const installing = t.sandbox.launch(['service', 'install', '--manager'], { env });
  try {
    await until(() => existsSync(inHome('logging-in')));
    expect(t.filesHolding('only-in-the-draft')).toHaveLength(1);
  } finally {
    await installing.stop('SIGINT');
    writeFiles(inHome(), { '.profile': '' });
  }
  expect(installing.child.signalCode).toBe('SIGINT');
  expect(t.filesHolding('only-in-the-draft')).toEqual([]);
});

test('the log keeps its newest lines in two files of 5 MB', async () => {
  const file = join(t.sandbox.folder, 'bounded.log');
  // In a process of its own: under Jest, the library does not take Node's errors for errors.
  const script = `
    const log = new (await import('./agentkit-cli/service/log.ts')).ServiceLog(process.argv[1]);
    for (let line = 0; line < 200; line++) await log.write('x'.repeat(200_000));
    await log.write('the last');
    await log.close();`;
  await execa(process.execPath, ['--input-type=module', '-e', script, file]);
  for (const part of [file, `${file}.1`]) expect(statSync(part).size).toBeLessThan(5.5 * 2 ** 20);
  for (const part of [file, `${file}.1`]) expect(statSync(part).mode & 0o777).toBe(0o600);
  expect(existsSync(`${file}.2`)).toBe(false);
  expect(readFileSync(file, 'utf8')).toMatch(/the last\n$/);
});
