// `npm run screenshot` makes the README's picture of the Inbox, from real runs of three agents with a scripted model.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { launchChromium } from '../harness/chromium.ts';
import { PROJECT } from '../harness/environment.ts';
import { Sandbox } from '../harness/sandbox.ts';
import { stageMorning } from './demo/morning.ts';

const images = join(PROJECT, 'docs/images');
const browser = await launchChromium();
const sandbox = await Sandbox.create();
try {
  const server = await stageMorning(sandbox);
  const page = await browser.newPage({ viewport: { width: 1280, height: 760 }, deviceScaleFactor: 2 });
  await page.goto(/sign in: (\S+)/.exec(server.stderr)?.[1] ?? '');
  await page.getByRole('link', { name: 'Inbox' }).first().click();
  await page.getByRole('link', { name: /ops@harbor/ }).click();
  await page.getByRole('button', { name: 'Approve', exact: true }).waitFor();
  await page.evaluate('document.fonts.ready.then(() => true)');
  mkdirSync(images, { recursive: true });
  await page.screenshot({ path: join(images, 'inbox.png') });
} finally {
  await browser.close();
  await sandbox.close();
}
