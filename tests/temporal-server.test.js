import { existsSync, mkdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execaSync } from 'execa';
import { isLocked } from '../client/os/lock.ts';
import { SMALLEST_SERVER_BYTES, serverCommand } from '../client/temporal/server-command.ts';
import {
  cleanUp,
  isAlive,
  newHome,
  onCleanup,
  scratchFolder,
  startWorkflow,
  statusOf,
  until,
} from './support/temporal.js';

afterEach(cleanUp);

const portOf = ({ address }) => Number(address.split(':')[1]);
const startsIn = (home) => readFileSync(home.files.log, 'utf8').match(/is listening/g).length;

async function occupy(port) {
  const stranger = createServer((socket) => socket.destroy());
  await new Promise((resolve, reject) => stranger.once('error', reject).listen(port, '127.0.0.1', resolve));
  const close = () => new Promise((resolve) => stranger.close(resolve));
  onCleanup(close);
  return close;
}

function script(body) {
  const path = join(scratchFolder(), 'temporal');
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return path;
}

test('a new home, whatever its name, gets a private server that keeps runs for 90 days', async () => {
  const home = await newHome({ name: 'my home #1?%41' });
  const temporal = await home.connect();

  const { config } = await temporal.client.workflowService.describeNamespace({ namespace: temporal.namespace });
  expect(Number(config.workflowExecutionRetentionTtl.seconds)).toBe(90 * 86_400);
  expect(temporal.embedded).toBe(true);
  expect(portOf(temporal)).toBeLessThan(32_768);
  const mode = (path) => statSync(join(home.env.AGENTMGR_HOME, path)).mode & 0o777;
  expect(['.', 'private', 'private/key', 'private/temporal/temporal.db'].map(mode)).toEqual([
    0o700, 0o700, 0o600, 0o600,
  ]);
});

test('processes that start at once share one server, which stops when the last is killed', async () => {
  const home = await newHome();
  const [first, ...others] = await Promise.all([home.spawnUser(), home.spawnUser(), home.spawnUser()]);
  const [server, keeper] = [home.serverPid(), home.keeperPid()];
  expect(others.map((user) => user.address)).toEqual([first.address, first.address]);

  await Promise.all(others.map((user) => user.kill()));
  // Two of the keeper's looks at its users.
  await sleep(600);
  expect(isAlive(server)).toBe(true);
  expect(startsIn(home)).toBe(1);

  await first.kill();
  await until(() => !isAlive(server) && !isAlive(keeper));
});

test.each(['serverPid', 'keeperPid'])('a call made after kill -9 of %s reaches a new server', async (victim) => {
  const home = await newHome();
  const temporal = await home.connect();
  await startWorkflow(temporal, 'accepted');
  const oldServer = home.serverPid();

  process.kill(home[victim](), 'SIGKILL');
  await until(() => home.serverPid() && home.serverPid() !== oldServer);

  expect(isAlive(oldServer)).toBe(false);
  expect(await statusOf(temporal, 'accepted')).toBe('RUNNING');
});

test('workers that start while the server is being restarted wait for it', async () => {
  const { TemporalWorkers } = await import('../worker/temporal-workers.ts');
  const home = await newHome();
  const temporal = await home.connect();
  const oldServer = home.serverPid();
  process.kill(oldServer, 'SIGKILL');
  await until(() => !isAlive(oldServer));
  const workers = await TemporalWorkers.connect(temporal, { warn() {} });
  onCleanup(() => workers.close());

  expect(await statusOf(workers, 'agentkit/key')).toBe('RUNNING');
});

test('homes that start together do not choose the same port for their UIs', async () => {
  const homes = await Promise.all([1, 2, 3].map(() => newHome()));
  await Promise.all(homes.map((home) => home.connect()));
  const ports = homes.map(({ files }) => readFileSync(files.uiPort, 'utf8')).filter(Boolean);
  expect(ports).toEqual([...new Set(ports)]);
  expect(homes.map(startsIn)).toEqual([1, 1, 1]);
});

test('the server lingers for the next process, and one that arrives as it stops gets a new one', async () => {
  const home = await newHome({ env: { AGENTKIT_TEMPORAL_LINGER: '3' } });
  const first = await home.connect();
  await startWorkflow(first, 'accepted');
  await first.close();
  await sleep(400);
  await (await home.connect()).close();
  expect(startsIn(home)).toBe(1);

  await until(() => !isLocked(home.files.readyLock, { shared: true }));
  const late = await home.connect();
  expect(startsIn(home)).toBe(2);
  expect(late.address).toBe(first.address);
  expect(await statusOf(late, 'accepted')).toBe('RUNNING');
});

test('a home whose port was taken while it was stopped moves to another', async () => {
  const home = await newHome();
  const before = await home.connect();
  await startWorkflow(before, 'accepted');
  await before.close();
  await until(() => !isLocked(home.files.keeperLock) && !isLocked(home.files.serverLock));
  await occupy(portOf(before));

  const after = await home.connect();
  expect(after.address).not.toBe(before.address);
  expect(await statusOf(after, 'accepted')).toBe('RUNNING');
});

test('a connected process reports a port taken during a restart, and recovers when it is free', async () => {
  const home = await newHome();
  const lines = [];
  const temporal = await home.connect({}, (line) => lines.push(line));
  const keeper = home.keeperPid();

  process.kill(keeper, 'SIGSTOP');
  process.kill(home.serverPid(), 'SIGKILL');
  const vacate = await until(() => occupy(portOf(temporal)).catch(() => undefined));
  process.kill(keeper, 'SIGCONT');
  await until(() => lines.length > 0);
  expect(lines[0]).toContain(`Another program is using port ${portOf(temporal)}.`);

  await vacate();
  await startWorkflow(temporal, 'later');
  await until(() => lines.includes('Temporal is running again.'));
});

test('a database left half made by a kill during the first start is made again', async () => {
  const home = await newHome();
  const dies = script('echo half a schema > temporal.db; kill -9 $PPID $$');
  await expect(home.connect({ AGENTKIT_TEMPORAL_BIN: dies })).rejects.toThrow('could not start');
  expect(readFileSync(home.files.database, 'utf8')).toBe('half a schema\n');

  expect(await statusOf(await home.connect(), 'agentkit/key')).toBe('RUNNING');
});

test('an empty database file is made again, but a damaged one is kept and reported', async () => {
  const home = await newHome({ env: { AGENTKIT_KEY: 'ab'.repeat(32) } });
  mkdirSync(home.files.folder, { recursive: true });
  writeFileSync(home.files.database, 'damaged'.repeat(1000));
  await expect(home.connect()).rejects.toThrow('not a database');
  expect(statSync(home.files.database).size).toBe(7000);

  writeFileSync(home.files.database, '');
  expect(await statusOf(await home.connect(), 'agentkit/key')).toBe('RUNNING');
});

test('deleting the home stops its server, and nothing brings the folder back', async () => {
  const home = await newHome();
  const lines = [];
  await home.connect({}, (line) => lines.push(line));
  const [server, keeper] = [home.serverPid(), home.keeperPid()];

  rmSync(home.env.AGENTMGR_HOME, { recursive: true });
  await until(() => !isAlive(server) && !isAlive(keeper) && lines.length > 0);

  expect(lines).toEqual([`${home.files.folder} was deleted while in use, so Temporal has stopped. Restart agentkit.`]);
  expect(existsSync(home.env.AGENTMGR_HOME)).toBe(false);
});

test("a server that cannot start gives its last words, and never sees the caller's variables", async () => {
  const fails = script('echo "disk is full; secret=[$SECRET]" >&2; exit 3');
  const home = await newHome({ env: { AGENTKIT_TEMPORAL_BIN: fails, SECRET: 'planted' } });

  await expect(home.connect()).rejects.toMatchObject({
    name: 'UserError',
    message: expect.stringMatching(/exited with code 3: disk is full; secret=\[\]\n.*set TEMPORAL_ADDRESS/),
  });
  expect(isLocked(home.files.usersLock)).toBe(false);
});

test('closing while a call waits for the server fails that call and nothing else', async () => {
  const home = await newHome();
  const temporal = await home.connect();
  process.kill(home.serverPid(), 'SIGKILL');
  const call = statusOf(temporal, 'agentkit/key').catch((error) => error.name);
  await until(() => !home.serverPid());

  await temporal.close();
  expect(await call).toBe('ServiceError');
});

describe('the command that starts the server', () => {
  const large = (start) => {
    const path = join(scratchFolder(), 'temporal');
    writeFileSync(path, start, { mode: 0o755 });
    truncateSync(path, SMALLEST_SERVER_BYTES);
    return path;
  };

  test('is the loader that a large program names, so that it does not hash itself', async () => {
    const binary = large(readFileSync('/bin/echo'));
    const [loader, ...args] = await serverCommand(binary);
    expect([loader, args]).toEqual([expect.stringMatching(/^\/.*\/ld-[^/]+$/), [binary]]);
    expect(execaSync(loader, [...args, 'ran']).stdout).toBe('ran');
  });

  test('is the file itself for a shim, and for whatever names no loader', async () => {
    const damaged = Buffer.concat([readFileSync('/bin/echo').subarray(0, 16), Buffer.alloc(100, 0xff)]);
    for (const binary of [
      '/bin/echo',
      script('true'),
      large('#!/bin/sh\n'),
      large('\x7fELF\x02\x01'),
      large(damaged),
    ]) {
      expect(await serverCommand(binary)).toEqual([binary]);
    }
  });
});
