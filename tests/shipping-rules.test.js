import { chmodSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import os from 'node:os';
import { join } from 'node:path';
import { jest } from '@jest/globals';
import { execaSync } from 'execa';

// Jest gives a test a copy of process.env, so HOME would not reach homedir().
let userHome;
jest.unstable_mockModule('node:os', () => ({ ...os, default: os, homedir: () => userHome }));
jest.unstable_mockModule('node:sea', () => ({ getRawAsset: undefined }));
const { folderWith, load } = await import('./support/agent-file-folder.js');
const { init } = await import('../agentkit-cli/commands/init.ts');
const { settleAgentFiles } = await import('../agentkit-cli/executable/succession.ts');
const { withOwnName } = await import('../agentkit-cli/own-command.ts');
const { archive } = await import('../agentkit-cli/package/archive.ts');
const { throughLoginShell } = await import('../agentkit-cli/service/settings.ts');
const { policyOf } = await import('../client/agent/policy.ts');
const { presenceFiles } = await import('../client/agent/presence.ts');
const { sha256 } = await import('../client/digest.ts');
const { noteUnpackedFolder } = await import('../client/executable-folders.ts');
const { tryLock } = await import('../client/os/lock.ts');
const { isHidden } = await import('../domain/policy/places.ts');

beforeEach(() => {
  userHome = folderWith({});
});

afterEach(() => {
  jest.restoreAllMocks();
  delete process.env.AGENTKIT_EXECUTABLE;
});

describe("an executable's files", () => {
  let folder;
  const placed = () => readFileSync(join(folder, 'how.md'), 'utf8');
  beforeEach(() => {
    folder = folderWith({});
  });

  async function start(text, year, rollBack) {
    const part = readFileSync(await archive(folderWith({ 'how.md': text }), ['how.md']));
    const builtAt = `${year}-01-01T00:00:00.000Z`;
    const build = { name: 'desk', build: text, builtAt, files: { 'how.md': sha256(text) }, links: {} };
    await settleAgentFiles(folder, build, part, rollBack);
    return placed();
  }

  test('are replaced by a newer build, and by an older one only in a roll-back', async () => {
    await start('first', 2001);
    expect(await start('second', 2002)).toBe('second');
    await expect(start('first', 2001)).rejects.toThrow(/is older than.*roll-back/);
    expect(placed()).toBe('second');
    expect(await start('first', 2001, true)).toBe('first');
    expect(await start('first', 2001)).toBe('first');
  });

  test('are as new as their latest packaging', async () => {
    await start('first', 2001);
    await start('first', 2003);
    await expect(start('second', 2002)).rejects.toThrow('is older than');
  });

  test('stay while the agent runs', async () => {
    const stderr = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
    await start('second', 2002);
    const running = tryLock(presenceFiles(join(folder, '.agentkit')).lock);
    expect(await start('third', 2003)).toBe('second');
    expect(stderr).toHaveBeenCalledWith(expect.stringContaining('desk is running'));
    await expect(start('first', 2001, true)).rejects.toThrow('Stop it');
    running.release();
    expect(await start('third', 2003)).toBe('third');
  });
});

test("an executable's key, log and .env are hidden from other agents, wherever it has unpacked", () => {
  userHome = folderWith({ '.agentkit/usual/.agentkit/shipped.json': '' });
  const custom = folderWith({ '.agentkit/shipped.json': '' });
  noteUnpackedFolder(custom);
  const { places } = policyOf(load('allow: ["Read(/**)"]'));
  const closed = ['.agentkit/home/private/key', '.agentkit/memory.md', 'agent.log', 'agent.log.1', '.env'];
  for (const folder of [custom, join(userHome, '.agentkit/usual')])
    expect([...closed, 'agent.yaml'].filter((name) => isHidden(places, join(folder, name)))).toEqual(closed);

  const workdir = join(custom, '.agentkit/home/built/desk/work');
  const built = policyOf({ ...load(''), workdir }).places;
  expect([join(workdir, 'a'), join(custom, closed[0])].map((path) => isHidden(built, path))).toEqual([false, true]);
});

test("a .env that links to itself does not stop another agent's policy", () => {
  userHome = folderWith({ '.agentkit/other/.agentkit/shipped.json': '' });
  const other = join(userHome, '.agentkit/other');
  symlinkSync('.env', join(other, '.env'));
  expect(isHidden(policyOf(load('')).places, join(other, 'agent.log'))).toBe(true);
});

test("an executable's hints name the executable, for the commands that it is to run", () => {
  const hint = 'agentkit stopped. See "agentkit inbox", "agentkit init x" and "agentkit serve --remote".';
  expect(withOwnName(hint)).toBe(hint);
  process.env.AGENTKIT_EXECUTABLE = '/opt/desk$&';
  expect(withOwnName(hint)).toBe(
    'agentkit stopped. See "desk$& inbox", "agentkit init x" and "agentkit serve --remote".',
  );
});

test("a service whose Node or agentkit is gone starts the one on the login shell's PATH", () => {
  const programs = ['old/node', 'new/node', 'new/agentkit'];
  const scripts = programs.map((name) => [name, `#!/bin/sh\necho ${name} "$@"`]);
  const folder = folderWith({ ...Object.fromEntries(scripts), 'old/agentkit.js': '' });
  for (const name of programs) chmodSync(join(folder, name), 0o755);
  jest.replaceProperty(process, 'execPath', join(folder, 'old/node'));
  const script = join(folder, 'old/agentkit.js');
  const line = throughLoginShell('supervise', 'settings')
    .at(-1)
    .replace(/'[^']+\/agentkit\.js'/, `'${script}'`);
  const start = () => execaSync('/bin/sh', ['-c', line], { env: { PATH: join(folder, 'new') }, extendEnv: false });

  expect(start().stdout).toBe(`old/node ${script} service supervise settings`);
  rmSync(join(folder, 'old/node'));
  expect(start().stdout).toBe(`new/node ${script} service supervise settings`);
  rmSync(script);
  expect(start().stdout).toBe('new/agentkit service supervise settings');
});

test.each([
  [{}, '.env\nagent.log*\n'],
  [{ '.gitignore': '.env\r\nmine' }, '.env\r\nmine\nagent.log*\n'],
])('init has Git ignore the files that hold secrets, and keeps the lines of %j', (files, expected) => {
  jest.spyOn(process.stdout, 'write').mockReturnValue(true);
  const folder = folderWith(files);
  init(folder, { name: 'desk' });
  expect(readFileSync(join(folder, '.gitignore'), 'utf8')).toBe(expected);
});
