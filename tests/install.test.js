import { join } from 'node:path';
import { PROJECT } from '../harness/environment.ts';
import { useSandbox } from './support/agents.js';
import { expectWorkingInstall, npm } from './support/install.js';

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
}, 300_000);
