import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Grants } from '../client/cards/grants.ts';
import { calling, NEVER, useSandbox } from './support/agents.js';
import { PHONE, seriousViolations, useBrowser } from './support/browser.js';

const t = useSandbox();
const browser = useBrowser(t);
const HTML = '<img src=x onerror="document.title=1"><script>document.title=1</script>';
const QUICK = { memory: false, loop: { plan: false, check: false } };

const press = (page, name) => page.getByRole('button', { name, exact: true }).click();

async function expectSound(page) {
  expect(await page.locator('main :is(img, script)').count()).toBe(0);
  expect(await seriousViolations(page)).toEqual([]);
}

test('a chat streams, takes an approval in place, queues a message behind it, and survives a reload', async () => {
  const secret = 'Xy7-long-secret-value';
  const agent = t.agent({
    desk: { env: { DESK_TOKEN: `\${DESK_TOKEN}` } },
    approve: ['mcp__desk__send'],
    memory: false,
  });
  let goOn;
  async function* pieces() {
    yield `Drafting **now** with ${secret} and ${secret.slice(0, 10)}`;
    await new Promise((resolve) => (goOn = resolve));
    yield secret.slice(10);
  }
  t.model.script = ({ step, input, message, results }) => {
    if (step !== 'act') return undefined;
    if (input === 'Thanks') return 'You are welcome.';
    if (message.includes('have been settled')) return `It is sent. ${HTML} ![x](http://127.0.0.1:9/x.png)`;
    if (results.length > 0) return 'Over to you.';
    return {
      thinking: 'Ada wants it short.',
      pieces: pieces(),
      calls: [{ tool: 'mcp__desk__send', input: { to: 'ada' } }],
    };
  };
  // The page and the agent are in different processes.
  const [manager] = await Promise.all([
    t.sandbox.manage(),
    t.sandbox.serve(agent.folder, { env: { DESK_TOKEN: secret } }),
  ]);
  const page = await browser.open(manager, '/chat');
  const say = async (text) => {
    await page.getByRole('textbox', { name: 'Message' }).fill(text);
    await page.keyboard.press('Enter');
  };

  await say(`Write to Ada ${HTML}`);
  await page.locator('.exchange strong', { hasText: 'now' }).waitFor();
  const sofar = await page.locator('.exchange').innerText();
  expect(sofar).toMatch(
    /Write to Ada <img[\s\S]*Do the work\.[\s\S]*Ada wants it short\.[\s\S]*with \$\{DESK_TOKEN\} and/,
  );
  expect(sofar).not.toContain('Xy7');
  goOn();
  await page.getByText('Waiting for your answer').waitFor();
  await say('Thanks');
  await page.getByText('Queued behind the card above').waitFor();

  await page.reload();
  await page.getByText('Queued behind the card above').waitFor();
  await page.getByRole('button', { name: 'Approve', exact: true }).waitFor();
  await expectSound(page);
  await press(page, 'Approve');
  await page.getByText('You are welcome.').waitFor();
  await page.getByText(`It is sent. ${HTML}`).waitFor();
  await page.getByText(/^\$0\.\d+ for this conversation/).waitFor();
  expect(agent.sent()).toEqual([{ to: 'ada' }]);
  await expectSound(page);
  expect(t.filesHolding('"type":"draft"', agent.folder)).toEqual([]);
});

test("a run is found, cancelled and retried, and its input is read in Temporal's UI", async () => {
  const agent = t.agent({ ...QUICK, desk: true, allow: ['mcp__desk__search'] });
  t.model.script = ({ input }) => (input.includes('Zürich') ? NEVER : undefined);
  const server = await t.sandbox.serve(agent.folder);
  await server.post('/api/runs', { input: 'Something else' });
  await server.post('/api/runs?wait=false', { input: `Invoices of Zürich ${HTML}` });
  const page = await browser.open(server, '/runs');
  await page.getByText('Something else').waitFor();
  await expectSound(page);
  await page.getByRole('searchbox').fill('zuri');
  await page.getByText('Something else').waitFor({ state: 'detached' });
  await page.getByRole('link', { name: /Invoices/ }).click();

  await page.getByRole('heading', { name: 'Act' }).waitFor();
  await press(page, 'Cancel run');
  await page.getByText('Cancelled', { exact: true }).waitFor();
  t.model.script = calling([['mcp__desk__search', { query: HTML }]]);
  await press(page, 'Retry');
  await page.getByText('Done', { exact: true }).waitFor();
  await page.getByRole('link', { name: 'Earlier attempt' }).waitFor();
  await page.getByText('desk.search').click();
  await page.locator('.call-output', { hasText: `found ${HTML}` }).waitFor();
  await expectSound(page);

  const link = await page.getByRole('link', { name: 'Open in Temporal' }).getAttribute('href');
  await page.goto(link);
  await page.getByText('Invoices of Zürich').first().waitFor();
  for (const path of [link, '/temporal/api/v1/namespaces'])
    expect((await server.get(path, { authorization: '' })).status).toBe(401);
  expect((await server.post('/temporal/codec/decode', { payloads: [] }, { authorization: '' })).status).toBe(401);

  const port = readFileSync(join(t.sandbox.env.HOME, '.agentmanager/private/temporal/ui.port'), 'utf8');
  const outsider = await page.context().browser().newPage();
  await expect(outsider.goto(`http://127.0.0.1:${port}/temporal`)).rejects.toThrow('ERR_UNSAFE_PORT');
});

test('on a phone, Home leads to the Inbox, and an agent is paused, resumed and has its memory pruned and a grant revoked', async () => {
  const memory = `Be kind.\n\n## 2027-01-01 (run a)\nKeep this.\n\n## 2027-01-02 (run b)\n${HTML}\n`;
  const agent = t.agent({ loop: QUICK.loop, triggers: [{ cron: '0 9 1 7 *' }] }, { '.agentkit/memory.md': memory });
  const grants = new Grants(agent.path('.agentkit'));
  const milestone = [
    'mcp__agentkit__emit_owner_card',
    { type: 'milestone_reached', title: `Shipped ${HTML}`, description: 'At last.' },
  ];
  t.model.script = (asked) => (asked.step === 'reflect' ? 'A later lesson.' : calling([milestone])(asked));
  const manager = await (await t.sandbox.manage([agent.folder])).said(/ is running/);
  const page = await browser.open(manager, '/agents', PHONE);
  const line = page.getByRole('link', { name: agent.name });
  await line.getByText('Idle').waitFor();
  await expectSound(page);
  await line.click();

  await press(page, 'Pause');
  await page.getByText('Its inputs queue up').waitFor();
  const { id } = (await manager.post(`/api/agents/${agent.name}/runs?wait=false`, { input: 'go' })).body;
  await page.getByText('Paused by hand · 1 queued').waitFor();
  expect(t.model.requests).toEqual([]);
  await page.getByRole('listitem').filter({ hasText: HTML }).getByRole('button').click();
  await expectSound(page);
  await manager.post(`/api/agents/${agent.name}/resume`);
  await agent.ended(id);
  // The lesson that was learnt since the page loaded is not lost with it.
  await press(page, 'Forget');
  await page.getByText('A later lesson.').waitFor();
  expect(readFileSync(agent.path('.agentkit/memory.md'), 'utf8')).toMatch(
    /^Be kind\.\n\n## .*\nKeep this\.\n\n## .*\nA later lesson\.\n$/,
  );
  const ends = new Date(Date.now() + 7_200_000).toISOString();
  grants.add({
    id: 'ap-1',
    run: id,
    tool: 'Bash',
    rules: ['Bash'],
    matching: { command: HTML },
    until: ends,
    by: 'ana',
  });
  await press(page, 'Pause');
  await page.getByText('Allowed by ana').waitFor();
  await expectSound(page);
  await press(page, 'Revoke');
  await page.getByText('Allowed for a while').waitFor({ state: 'detached' });
  expect(grants.list()).toEqual([]);
  await press(page, 'Resume');
  await page.getByText('Idle').waitFor();
  await page.getByRole('figure').getByText('1 run').waitFor();
  await expectSound(page);

  await page.getByRole('link', { name: 'Home' }).click();
  const news = page.getByRole('region', { name: 'While you were away' }).getByRole('link', { name: /Shipped <img/ });
  await news.waitFor();
  await page.getByRole('figure').waitFor();
  await expectSound(page);
  await news.click();
  await page.getByRole('link', { name: 'Run', exact: true }).click();
  await page.waitForURL(`/runs/${agent.name}/${id}`);
  await page.getByRole('link', { name: 'Home' }).click();
  await page.getByRole('region', { name: 'Earlier' }).getByText('Shipped').waitFor();
});
