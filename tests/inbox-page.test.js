import { readFileSync } from 'node:fs';
import { until } from '../harness/until.ts';
import { ofType, pending, useSandbox } from './support/agents.js';
import { PHONE, seriousViolations, useBrowser } from './support/browser.js';
import { button, emit, openCard, raise, row, rowCount, rows, send, swipe } from './support/inbox-page.js';

const t = useSandbox();
const browser = useBrowser(t);
const decisions = (agent, run) => ofType(agent.log(run), 'card_settled').map(({ decision }) => decision);
const form = emit({
  type: 'decision_required',
  title: 'Which plan?',
  options: [
    { id: 'a', label: 'Monthly' },
    { id: 'b', label: 'Yearly', description: 'Two months free' },
  ],
  inputs: [
    { name: 'seats', label: 'Seats', type: 'number', required: true },
    { name: 'from', label: 'From', type: 'date' },
    { name: 'region', label: 'Region', type: 'select', choices: ['EU', 'US'] },
    { name: 'trial', label: 'Trial first', type: 'boolean' },
  ],
});

test('on a phone, twelve drafts are swiped through: nine approved, two denied and one handed back', async () => {
  const leads = [...'abcdefghijkl'].map((letter) => `${letter}@example.com`);
  const withForm = emit({ type: 'approval_needed', title: 'Budget', inputs: [{ name: 'cap', label: 'Cap' }] });
  const { agent, server, run, inbox } = await raise(t, [...leads.map((to) => send(to)), withForm]);
  const page = await browser.open(server, inbox, PHONE);
  await rowCount(page, 13);
  await until(async () => (await page.title()).startsWith('(13) Inbox'));

  await swipe(page, 'Budget', 200);
  await page.getByLabel('Cap').waitFor();
  await page.goBack();
  await swipe(page, leads[0], 200);
  await button(page, 'Undo').tap();
  await swipe(page, leads[0], 60);
  await rowCount(page, 13);

  for (const lead of leads.slice(0, 2)) {
    await swipe(page, lead, -150);
    await button(page, 'Deny').tap();
  }
  await swipe(page, leads[2], -150);
  expect(await seriousViolations(page)).toEqual([]);
  await button(page, 'Needs changes').tap();
  await page.getByLabel('What should change?').fill('Shorter, please');
  await button(page, 'Hand back').tap();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  for (const lead of leads.slice(3)) {
    await swipe(page, lead, 200);
    await row(page, lead).waitFor({ state: 'detached' });
  }
  await swipe(page, 'Budget', -320);
  await page.getByText('No cards match').waitFor();

  expect((await agent.ended(run)).status).toBe('done');
  expect(
    agent
      .sent()
      .map(({ to }) => to)
      .sort(),
  ).toEqual(leads.slice(3));
  expect(decisions(agent, run).filter(({ action }) => action !== 'approve')).toMatchObject([
    { action: 'deny' },
    { action: 'deny' },
    { action: 'changes', note: 'Shorter, please' },
    { action: 'dismiss' },
  ]);
  await page.getByRole('link', { name: 'Handled 12' }).waitFor();
  await until(async () => (await page.title()).startsWith('Inbox'));
});

test('a call reads as fields, a command or a diff, and is edited, allowed for a while and approved', async () => {
  const long = `${'A long reply. '.repeat(400)}The end.`;
  const { agent, server, inbox } = await raise(
    t,
    ({ path }) => [
      ['Read', { file_path: path('work/rates.txt') }],
      ['Edit', { file_path: path('work/rates.txt'), old_string: 'eur 1\ngbp 2', new_string: 'eur 1\ngbp 3' }],
      ['Bash', { command: 'touch done' }],
      send('wrong@example.com', long),
    ],
    {},
    { 'work/rates.txt': 'eur 1\ngbp 2\n' },
  );
  const page = await browser.open(server, inbox);
  const card = await openCard(page, 'Approve Edit?');
  expect(await card.locator('del, ins').allTextContents()).toEqual(['gbp 2', 'gbp 3']);
  expect(await seriousViolations(page)).toEqual([]);
  await openCard(page, 'Approve Bash?');
  expect(await card.locator('pre').textContent()).toBe('touch done');
  await openCard(page, 'wrong@');
  expect(await card.getByRole('definition').allTextContents()).toEqual(['wrong@example.com', long]);

  await button(card, 'Edit').click();
  await card.getByRole('textbox', { name: 'To', exact: true }).fill('right@example.com');
  await page.reload();
  await card.getByLabel('Allow for a while').check();
  await card.getByRole('checkbox', { name: 'Text' }).uncheck();
  expect(await seriousViolations(page)).toEqual([]);
  await button(card, 'Approve with edits').dblclick();
  await button(page, 'View').click();
  await card.getByText('Approved with edits by AGENTKIT_TOKEN').waitFor();
  await card.getByText('sent to right@example.com').waitFor();
  expect(agent.sent()).toEqual([{ to: 'right@example.com', text: long }]);
  expect((await server.get('/api/grants')).body.map(({ matching }) => matching)).toEqual([{ to: 'right@example.com' }]);
  await pending(server, agent, 2);
});

test('each type of card is shown, found and answered, one by one or in bulk', async () => {
  const { agent, server, run, inbox } = await raise(
    t,
    [
      emit({ type: 'info', title: 'Café deployment', priority: 'low' }),
      emit({ type: 'error_alert', title: 'Disk', description: '東京のサーバーが停止', priority: 'urgent' }),
      emit({ type: 'milestone_reached', title: 'Shipped' }),
      emit({
        type: 'report_ready',
        title: 'Totals',
        reportContent: '## Sums\n\n| a | b |\n|-|-|\n| 1 | 7 |\n\n- [x] checked',
        attachments: ['totals.csv'],
        metadata: { deliverableId: 'totals' },
      }),
      emit({ type: 'manual_task', title: 'Sign the form' }),
      emit({
        type: 'approval_needed',
        title: 'Go ahead?',
        actions: [{ id: 'go', label: 'Ship it', style: 'primary' }],
      }),
      form,
    ],
    { role: 'Buyer' },
    { 'work/totals.csv': '1,7' },
  );
  const page = await browser.open(server, inbox);
  await rowCount(page, 7);
  const types = await rows(page)
    .getByRole('img')
    .evaluateAll((icons) => icons.map(({ ariaLabel }) => ariaLabel));
  expect([types[0], types[6], new Set(types).size]).toEqual(['Error', 'Info', 7]);
  for (const [words, title] of [
    ['PLOY cafe', 'Café'],
    ['サーバー', 'Disk'],
  ]) {
    await page.getByRole('searchbox').fill(words);
    await until(async () => (await rows(page).allTextContents()).join('|').startsWith(title));
    await rowCount(page, 1);
  }
  await page.getByRole('searchbox').fill('');
  await rowCount(page, 7);
  await page.getByLabel('Type', { exact: true }).selectOption('Report');
  const card = await openCard(page, 'Totals');
  await page.reload();
  await card.getByRole('cell', { name: '7' }).waitFor();
  await rowCount(page, 1);
  expect(await card.locator('header').textContent()).toMatch(new RegExp(`${agent.name}Buyer.*MediumTotals`));
  const [file] = await Promise.all([page.waitForEvent('download'), card.getByText('totals.csv').click()]);
  expect(readFileSync(await file.path(), 'utf8')).toBe('1,7');
  expect(await seriousViolations(page)).toEqual([]);

  await page.goto(inbox);
  await rowCount(page, 7);
  await button(page, 'Select all').click();
  const bar = page.getByRole('region', { name: 'Selected cards' });
  await openCard(page, 'Which plan?');
  expect(await seriousViolations(page)).toEqual([]);
  for (const name of ['Got it (4)', 'Done (1)', 'Ship it (1)']) await button(bar, name).click();
  expect(await bar.getByRole('button').allTextContents()).toEqual(['Select all', '', 'Dismiss']);

  await card.getByLabel('Yearly').check();
  await button(card, 'Send answer').click();
  expect(await page.locator(':focus').getAttribute('type')).toBe('number');
  await card.getByLabel('Seats').fill('12');
  await card.getByLabel('From').fill('2027-01-31');
  await card.getByLabel('Region').selectOption('EU');
  await button(card, 'Send answer').click();
  await agent.ended(run);
  expect(t.told()).toContain('"option":"b","values":{"seats":12,"from":"2027-01-31","region":"EU","trial":false}');
  await page.getByRole('link', { name: 'Handled 7' }).click();
  await (await openCard(page, 'Go ahead?')).getByText('Answered “Ship it” by').waitFor();
  expect(await seriousViolations(page)).toEqual([]);
});

test('HTML and script stay text, no image is fetched, and hidden characters are shown', async () => {
  const html = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>';
  const name = '<img src=x onerror=ran=1>.html';
  const image = `${t.model.url}/pixel.png`;
  const markdown = `${html}\n\n![chart](${image}) ![own](/api/health?image) [go](javascript:ran=1) <iframe src="/">`;
  const { server, inbox } = await raise(
    t,
    [
      emit({
        type: 'info',
        title: html,
        description: html,
        reportContent: markdown,
        attachments: [name],
        metadata: { [html]: html },
      }),
      send('billing@\u202Emoc.elpmaxe', `${html} pay\u200Bpal 👩‍💻`),
    ],
    {},
    { [`work/${name}`]: html },
  );
  const page = await browser.open(server, inbox);
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));
  const active = () => page.locator('main :is(img, script, iframe, [onerror], [href^="javascript"])').count();

  const card = await openCard(page, 'Medium');
  await card.getByText('(image not loaded)').first().waitFor();
  expect(await card.getByRole('heading').textContent()).toBe(html);
  expect(await card.locator('.markdown').textContent()).toContain(html);
  const [file] = await Promise.all([page.waitForEvent('download'), card.getByText(name).click()]);
  expect(readFileSync(await file.path(), 'utf8')).toBe(html);
  expect(await active()).toBe(0);

  await openCard(page, 'Hidden text');
  expect(await card.getByRole('definition').allTextContents()).toEqual([
    'billing@U+202Emoc.elpmaxe',
    `${html} payU+200Bpal 👩‍💻`,
  ]);
  await page.keyboard.press('a');
  await page.getByText('Its call has hidden characters.').first().waitFor();
  expect(await row(page, 'Hidden text').count()).toBe(1);
  expect(await seriousViolations(page)).toEqual([]);
  expect([await active(), await page.evaluate('window.ran')]).toEqual([0, undefined]);
  expect(requests.filter((url) => /pixel|image|\/x$/.test(url))).toEqual([]);
});

test('the Inbox is worked by keyboard alone', async () => {
  const { agent, server, run, inbox } = await raise(t, [
    ...['one', 'two', 'three', 'four', 'five'].map((to) => send(to)),
    form,
  ]);
  const page = await browser.open(server, inbox);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const focused = (name) => page.locator(':focus').filter({ hasText: name }).waitFor();
  await rowCount(page, 6);
  const order = (await rows(page).allTextContents()).map((text) => /to: (\w+)/.exec(text)?.[1]);

  await press('?');
  await page.getByRole('dialog', { name: 'Keyboard shortcuts' }).waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await press('Escape', 'j', 'ArrowDown', 'k', 'n');
  await focused(order[1]);
  await press('z');
  await focused(order[0]);
  await press('a', 'c');
  await page.locator('textarea:focus').waitFor();
  await page.keyboard.type('Add a date');
  await press('Control+Enter');
  await focused(order[2]);
  await press('x', 'j', 'x', 'n');
  await focused(order[4]);
  await button(page, 'Edit').waitFor();
  await press('e', 'Control+a');
  await page.keyboard.type('edited');
  await press('Tab', 'Tab', 'Tab', 'Tab', 'Tab');
  await focused('Approve with edits');
  await press('Enter');
  await focused('Which plan?');

  await press('/');
  await page.keyboard.type('plan');
  await page.waitForURL(/q=plan/);
  await page.getByLabel('Seats').waitFor();
  await press('Escape', 'Enter', 'Tab', 'Tab', 'Space', 'Tab', '3');
  await until(async () => {
    await press('Tab');
    return page.evaluate(() => document.activeElement.textContent === 'Send answer');
  });
  await press('Enter');
  await agent.ended(run);
  expect(
    agent
      .sent()
      .map(({ to }) => to)
      .sort(),
  ).toEqual([order[0], 'edited'].sort());
  expect(t.told()).toContain('Add a date');
  expect(t.told()).toContain('"option":"a","values":{"seats":3');
  expect(decisions(agent, run).filter(({ action }) => action === 'deny')).toHaveLength(2);
  await press('2');
  await page.waitForURL(/tab=handled/);
});
