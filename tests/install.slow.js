import { chmodSync, cpSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { PROJECT, writeFiles } from '../harness/environment.ts';
import { waitLonger } from '../harness/until.ts';
import { useSandbox } from './support/agents.js';
import { expectWorkingInstall, npm } from './support/install.js';

waitLonger();

const t = useSandbox();

test("installed from npm pack's tarball, outside the checkout, it does a run", async () => {
  const { folder } = t.sandbox;
  // Without a new build, which would take dist/ from under the other tests.
  const [{ filename, files }] = JSON.parse(
    await npm(['pack', '--ignore-scripts', '--json', '--pack-destination', folder], PROJECT),
  );
  const paths = files.map(({ path }) => path);
  expect(paths).toEqual(expect.arrayContaining(['dist/ui/index.html', 'agent.schema.json', 'docs/deploy.md']));
  expect(paths.filter((path) => /\.ts$|\.env|\.agentkit/.test(path))).toEqual([]);

  await npm(['install', '--global', '--prefix', join(folder, 'global'), join(folder, filename)], folder);
  await expectWorkingInstall(t, join(folder, 'global/bin'));
});

test('packing after a pull first installs the libraries that the lockfile now names', async () => {
  const clone = join(t.sandbox.folder, 'clone');
  writeFiles(clone, {
    'package.json': '{"type":"module"}',
    'package-lock.json': '{}',
    'node_modules/.installed-lock': 'of an earlier lockfile',
    'node_modules/esbuild/index.js': '',
    'bin/npm': '#!/bin/sh\necho "npm $1"; exit 1',
  });
  chmodSync(join(clone, 'bin/npm'), 0o755);
  for (const file of ['scripts/prepare.js', 'scripts/setup.js', 'agentkit-cli/require-node.js'])
    cpSync(join(PROJECT, file), join(clone, file));
  const options = { cwd: clone, env: { PATH: join(clone, 'bin') }, extendEnv: false, reject: false };
  expect((await execa(process.execPath, ['scripts/prepare.js'], options)).stderr).toContain('npm ci\n');
});
