import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { launchChromium } from '../../harness/chromium.ts';
import { patienceMs } from '../../harness/until.ts';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

export const DESKTOP = { viewport: { width: 1360, height: 860 } };
export const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };

/**
 * One Chromium for a test file. `t` is its `useSandbox()`.
 * A test fails if a page throws, breaks the content security policy or asks another origin for anything.
 */
export function useBrowser(t) {
  let browser;
  const problems = [];
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(problems.splice(0)).toEqual([]);
  });
  afterAll(() => browser.close());

  return {
    /** Opens a page in a browser profile of its own, signed in with `token` unless that is null. */
    async open(server, path, { token = t.sandbox.env.AGENTKIT_TOKEN, ...options } = {}) {
      const context = await browser.newContext({ ...DESKTOP, baseURL: server.url, ...options });
      context.setDefaultTimeout(patienceMs);
      context.on('weberror', (failure) => problems.push(failure.error().stack));
      context.on('console', (message) => {
        if (message.text().includes('Content Security Policy')) problems.push(message.text());
      });
      context.on('request', (request) => {
        if (new URL(request.url()).origin !== server.url) problems.push(`Outside request: ${request.url()}`);
      });
      const page = await context.newPage();
      await page.goto(token ? `${path}#token=${token}` : path);
      return page;
    },
  };
}

/** What axe finds serious or critical on the page as it stands, in the light theme and the dark one. */
export async function seriousViolations(page) {
  const found = [];
  await page.evaluate(AXE);
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"], preload: false })');
    for (const { id, impact, nodes } of violations) {
      if (impact !== 'serious' && impact !== 'critical') continue;
      found.push(...nodes.map(({ html, failureSummary }) => `${colorScheme} ${id}: ${html}\n${failureSummary}`));
    }
  }
  return found;
}
