import { seedCards } from '../bench/seed-cards.ts';
import { until } from '../harness/until.ts';
import { pending, useSandbox } from './support/agents.js';
import { useBrowser } from './support/browser.js';
import { button, emit, openCard, raise, row, rowCount, rows, runWith, send } from './support/inbox-page.js';

const t = useSandbox();
const browser = useBrowser(t);

test('of two browsers one wins, and a live update neither moves a row under the pointer nor wipes a note', async () => {
  const { agent, server, inbox } = await raise(t, [send('first'), send('second')]);
  const token = (await t.sandbox.cli(['token', 'create', 'phone', '--role', 'owner'])).stdout.trim();
  const [here, there] = await Promise.all([browser.open(server, inbox), browser.open(server, inbox, { token })]);
  const card = await openCard(here, 'to: first');
  await card.getByLabel('Note to the agent').fill('Half a thou');
  await row(here, 'to: second').hover();
  const place = await row(here, 'to: second').boundingBox();

  await runWith(t, server, [emit({ type: 'error_alert', title: 'Disk full', priority: 'urgent' })]);
  await button(here, '1 new').waitFor();
  expect(await here.locator(':focus').inputValue()).toBe('Half a thou');
  await button(await openCard(there, 'to: first'), 'Deny').click();
  await card.getByText('Denied by phone').waitFor();
  await card.getByText('Half a thou').waitFor();
  await row(here, 'Denied').waitFor();
  expect(await row(here, 'to: second').boundingBox()).toEqual(place);
  await button(here, '1 new').click();
  await row(here, 'Disk full').waitFor();
  expect(await rows(here).count()).toBe(2);

  // This approval is kept from the server until the other browser has said no.
  await openCard(here, 'to: second');
  await openCard(there, 'to: second');
  const caught = new Promise((resolve) => here.route('**/api/cards/ap-*', resolve, { times: 1 }));
  await button(card, 'Approve').click();
  const approval = await caught;
  await button(there.getByRole('article'), 'Deny').click();
  await pending(server, agent, 1);
  await approval.continue();
  await here.getByText('Denied by phone before your answer arrived.').first().waitFor();
  expect(agent.sent()).toEqual([]);
});

test('an open page shows that the server is gone, heals, and sends the answer given meanwhile', async () => {
  const { agent, server, inbox } = await raise(
    t,
    ['first', 'second', 'third'].map((to) => send(to)),
  );
  const page = await browser.open(server, inbox);
  await (await openCard(page, 'to: second')).getByLabel('Note to the agent').fill('Still here');
  const third = (await pending(server, agent, 3)).find(({ description }) => description.includes('third'));
  await server.stop('SIGKILL');
  await page.getByText('Connection lost').waitFor();
  await row(page, 'to: first').getByRole('checkbox').check();
  await button(page.getByRole('region', { name: 'Selected cards' }), 'Approve').click();
  await page.mouse.move(0, 0);
  await page.getByText('has not been sent yet').first().waitFor();

  const elsewhere = await t.sandbox.serve(t.agent().folder);
  await elsewhere.post(`/api/cards/${third.id}`, { action: 'deny' });
  await t.sandbox.launch(['run', agent.folder, '--port', new URL(server.url).port]).said(/ is running\./);
  await page.getByText('Connection lost').waitFor({ state: 'hidden' });
  await rowCount(page, 1);
  await until(() => agent.sent().length > 0);
  expect(agent.sent()).toMatchObject([{ to: 'first' }]);
  expect(await page.getByLabel('Note to the agent').inputValue()).toBe('Still here');
});

test('an answer held for undo goes out when the page closes, and the next page does not send it again', async () => {
  const { agent, server, inbox } = await raise(t, [send('first'), send('second')]);
  const page = await browser.open(server, inbox);
  const context = page.context();
  await openCard(page, 'to: first');
  await page.keyboard.press('a');
  await button(page, 'Undo').waitFor();
  await page.close({ runBeforeUnload: true });
  await until(() => agent.sent().length > 0);

  const next = await context.newPage();
  const posts = [];
  next.on('request', (request) => request.method() === 'POST' && posts.push(request.url()));
  await next.goto(inbox);
  await rowCount(next, 1);
  await until(() => next.evaluate(() => Object.keys(localStorage).join() === 'agentkit.token'));
  expect(posts).toEqual([]);
  expect(agent.sent()).toMatchObject([{ to: 'first' }]);
});

test('an expired approval is found under Expired, and asked again', async () => {
  const { agent, server, run, inbox } = await raise(t, [send('late')], { approveTimeout: '1s' });
  await agent.ended(run);
  const page = await browser.open(server, inbox);
  await page.getByRole('link', { name: 'Expired 1' }).click();
  await button(await openCard(page, 'to: late'), 'Ask again').click();
  // The new card has the same second to live.
  await page.getByRole('link', { name: 'Expired 2' }).waitFor();
  await page.keyboard.press('k');
  await page.getByRole('link', { name: 'Replaces an earlier card' }).waitFor();

  const [{ createdAt }] = (await server.get(`/api/cards?agent=${agent.name}`)).body.cards;
  expect((await server.get(`/api/cards/counts?agent=${agent.name}&since=${createdAt}`)).body).toEqual({
    counts: { pending: 0, handled: 0, dismissed: 0, expired: 1 },
    agents: expect.arrayContaining([agent.name]),
  });
  expect((await server.get('/api/cards?since=yesterday')).body.error).toContain('since: give a time');
});

test('a long list loads as it is scrolled, and a search reaches the cards that are not loaded', async () => {
  const server = await t.sandbox.serve(t.agent().folder);
  await seedCards(t.sandbox, 'many', 60);
  const page = await browser.open(server, '/inbox?agent=many');
  await rowCount(page, 50);
  await page.getByRole('searchbox').fill('customer-56@');
  await rowCount(page, 1);
  await page.getByRole('searchbox').fill('');
  await rowCount(page, 50);
  await button(page, 'Show more').evaluate((more) => more.scrollIntoView());
  await rowCount(page, 60);
});
