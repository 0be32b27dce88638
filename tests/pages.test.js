import { useSandbox } from './support/agents.js';
import { seriousViolations, useBrowser } from './support/browser.js';

const t = useSandbox();
const browser = useBrowser(t);

test('the app is served under a strict policy, compressed and cached, and the API keeps its own 404', async () => {
  const server = await t.sandbox.serve(t.agent().folder);
  const { headers, body } = await server.get('/inbox/card-1', { authorization: '' });
  expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'self';.*ancestors 'none'$/);
  expect(headers.get('cache-control')).toBe('no-store');
  const script = await server.get(/src="(.+?\.js)"/.exec(body)[1]);
  expect(script.headers.get('content-encoding')).toBe('gzip');
  expect(script.headers.get('cache-control')).toContain('immutable');
  for (const path of ['/api/nothing', '/assets/hashed/nothing.js']) {
    expect(await server.get(path)).toMatchObject({ status: 404, body: { error: expect.stringContaining(path) } });
  }
  const manifest = (await server.get('/assets/manifest.webmanifest')).body;
  for (const { src } of manifest.icons) expect((await server.get(src)).headers.get('content-type')).toBe('image/png');
});

test('a browser signs in by the link, once, or by a pasted owner token, and is told when that is revoked', async () => {
  const server = await t.sandbox.serve(t.agent().folder);
  const [, link] = /sign in: (\S+)/.exec(server.stderr);
  const page = await browser.open(server, link, { token: null });
  await page.waitForURL('/chat');
  await page.getByRole('button', { name: 'Sign out' }).click();
  await page.getByLabel('Owner token').waitFor();
  expect((await t.sandbox.cli(['token', 'list'])).stdout).not.toContain('browser-');

  await page.goto(link);
  await page.getByText('This sign-in link has been used').waitFor();
  const paste = async (name, role) => {
    await page.getByLabel('Owner token').fill((await t.sandbox.cli(['token', 'create', name, '--role', role])).stdout);
    await page.keyboard.press('Enter');
  };
  await paste('script', 'caller');
  await page.getByText('"script" is a caller token').waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await paste('phone', 'owner');
  await page.getByRole('navigation').getByText('phone').waitFor();

  await t.sandbox.cli(['token', 'revoke', 'phone']);
  await page.reload();
  await page.getByRole('heading', { name: 'Sign in to agentkit' }).waitFor();
});
