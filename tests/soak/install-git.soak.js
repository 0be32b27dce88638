import { join } from 'node:path';
import { PROJECT, writeFiles } from '../../harness/environment.ts';
import { useSandbox } from '../support/agents.js';
import { expectWorkingInstall, npm } from '../support/install.js';

const t = useSandbox();

test('a global install from git is refused, with the way that works', async () => {
  const { folder } = t.sandbox;
  const installing = npm(['install', '--global', '--prefix', join(folder, 'global'), `git+file://${PROJECT}`], folder);
  await expect(installing).rejects.toThrow('Run "npm pack <the git URL>"');
});

// npm clones the last commit, installs all that a build needs, and builds twice.
test('installed from a git URL, outside the checkout, it does a run', async () => {
  const project = join(t.sandbox.folder, 'project');
  writeFiles(project, { 'package.json': '{}' });
  await npm(['install', `git+file://${PROJECT}`], project);
  await expectWorkingInstall(t, join(project, 'node_modules/.bin'));
});
