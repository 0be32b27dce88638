import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Webhook } from 'standardwebhooks';
import { parse, stringify } from 'yaml';
import { until } from '../harness/until.ts';
import { askingFor, calling, NEVER, pending, submit, useSandbox } from './support/agents.js';
import { startReceiver } from './support/receiver.js';
import { BRIEF } from './support/triggers.js';

const SECRET = `whsec_${Buffer.from('a made-up secret').toString('base64')}`;
const t = useSandbox();
const receivers = [];
afterEach(() => {
  for (const receiver of receivers.splice(0)) receiver.close();
});

async function receiver(reply) {
  receivers.push(await startReceiver(reply));
  return receivers.at(-1);
}

const hook = ({ url }, more) => ({ webhook: `${url}/hook`, secret: SECRET, spacing: '0.1s', ...more });
const gated = (spec) => t.agent({ ...BRIEF, desk: true, approve: ['mcp__desk__send'], approveTimeout: '24h', ...spec });
const draft = (to) => ['mcp__desk__send', { to }];
const info = (title, more) => ['mcp__agentkit__emit_owner_card', { type: 'info', title, ...more }];
const titles = ({ body }) => body.data.cards.map(({ title }) => title).sort();

function raise(server, ...cards) {
  t.model.script = calling(cards);
  return server.post('/api/runs');
}

function edit(agent, keys) {
  const file = agent.path('agent.yaml');
  writeFileSync(file, stringify({ ...parse(readFileSync(file, 'utf8')), ...keys }));
}

test("each service gets its own format and the card's link, and a model's words stay text", async () => {
  const [slack, discord, ntfy, plain] = await Promise.all([receiver(), receiver(), receiver(), receiver()]);
  const agent = t.agent({
    ...BRIEF,
    notify: [
      { slack: slack.url },
      { discord: discord.url, link: 'https://agent.example.com/' },
      { ntfy: `${ntfy.url.replace('//', '//me:p%40ss@')}/base/alerts` },
      hook(plain, { token: 'made-up' }),
    ],
  });
  const server = await t.sandbox.serve(agent.folder);
  const title = '<!channel> @everyone ` [Open](https://evil.example)\r\nX-Actions: 1 \u202e<https://evil.example|Open>';
  await raise(server, info(title, { priority: 'urgent', description: '請'.repeat(4000) }));
  const [{ id }] = await pending(server, agent, 1);
  const link = `${server.url}/inbox/${id}`;

  const toSlack = await slack.post(1);
  expect(toSlack.body.text).toBe(`${agent.name}: 1 new card`);
  expect(toSlack.body.blocks[1].text).toMatchObject({
    type: 'plain_text',
    text: expect.stringMatching(/^&lt;!channel/),
  });
  expect(toSlack.raw.match(/<.*?>/g)).toEqual([`<${link}|Open the card>`]);

  const toDiscord = await discord.post(1);
  expect(toDiscord.body.allowed_mentions).toEqual({ parse: [] });
  expect(toDiscord.body.content.split('`')).toEqual([
    `**${agent.name}: 1 new card**\n\n`,
    expect.stringMatching(/^<!channel> @everyone [^\n]+$/),
    `\nhttps://agent.example.com/inbox/${id} (urgent)`,
  ]);

  const toNtfy = await ntfy.post(1);
  expect(toNtfy).toMatchObject({ path: '/base/', body: { topic: 'alerts', priority: 5, click: link } });
  expect(toNtfy.headers.authorization).toBe(`Basic ${btoa('me:p@ss')}`);
  expect(toNtfy.body.message.split('\n')).toEqual([expect.stringContaining('X-Actions: 1'), `${link} (urgent)`]);
  for (const { raw } of [toSlack, toDiscord, toNtfy]) expect(raw).not.toMatch(/:\/\/evil|\u202e/);

  const { raw, headers } = await plain.post(1);
  expect(headers.authorization).toBe('Bearer made-up');
  expect(new Webhook(SECRET).verify(raw, headers)).toMatchObject({
    type: 'cards.pending',
    data: { agent: agent.name, cards: [{ id, title, url: link, reminder: false }] },
  });
});

test('twelve drafts with a long pause among them are one message, from an agent that has no page', async () => {
  const plain = await receiver();
  const agent = gated({
    notify: hook(plain),
    interfaces: { http: false },
    triggers: [{ watch: './in', settle: '0.1s' }],
  });
  const drafting = askingFor(Array.from({ length: 12 }, (_, number) => draft(`customer ${number}`)));
  t.model.script = async (asked) => {
    // The model thinks for longer than the quiet that would otherwise end a burst.
    if (asked.results.length === 6) await sleep(5000);
    return drafting(asked);
  };
  await t.sandbox.serve(agent.folder, { env: { AGENTKIT_PUBLIC_URL: 'https://manager.example.com' } });
  await until(() => t.filesHolding('"files"', agent.path('.agentkit')).length > 0);
  writeFileSync(agent.path('in/tickets.txt'), 'twelve');

  const { cards } = (await plain.post(1)).body.data;
  expect(cards).toHaveLength(12);
  expect(cards[0].url).toBe(`https://manager.example.com/inbox/${cards[0].id}`);
});

test('a failing channel backs off, honours Retry-After, says so without its URL, and drops what was answered', async () => {
  let giveThird;
  const third = new Promise((resolve) => (giveThird = resolve));
  const replies = [[429, { 'retry-after': '3' }], [302, { location: '/elsewhere' }], third];
  const plain = await receiver(() => replies.shift() ?? [200]);
  const agent = t.agent({ ...BRIEF, notify: [hook(plain, { webhook: '${NOTIFY_URL}' })] });
  const server = await t.sandbox.serve(agent.folder, { env: { NOTIFY_URL: `${plain.url}/hush-hush` } });
  await raise(server, info('answered'), info('pending', { description: `${plain.url}/hush-hush` }));

  const [first, second] = [await plain.post(1), await plain.post(2)];
  expect(second.at - first.at).toBeGreaterThanOrEqual(3000);
  expect(second.headers['webhook-id']).toBe(first.headers['webhook-id']);
  const [answered] = await pending(server, agent, 2);
  await plain.post(3);
  await server.post(`/api/cards/${answered.id}`, { action: 'dismiss' });
  giveThird([404]);
  await server.said(/notify\[0\] \(webhook\) is failing: HTTP 404, at attempt 3\. The next is in 4s/);

  expect(titles(await plain.post(4))).toEqual(['pending']);
  await server.said(/works again/);
  expect(server.stderr).not.toContain('hush-hush');
  expect(t.filesHolding('hush-hush', agent.folder)).toEqual([]);
});

test('kill -9 loses no message, before or while it is sent, and repeats none that arrived', async () => {
  const plain = await receiver(() => NEVER);
  const agent = t.agent({ ...BRIEF, notify: [hook(plain)] });
  let server = await t.sandbox.serve(agent.folder);
  const killAndRestart = async () => {
    await server.stop('SIGKILL');
    server = await t.sandbox.serve(agent.folder);
  };
  await raise(server, info('one'));
  await killAndRestart();
  await until(() => plain.posts.length > 0);
  plain.reply = () => [200];
  await killAndRestart();
  await until(() => t.filesHolding('"first"', agent.path('.agentkit/notify')).length > 0);
  expect(new Set(plain.posts.splice(0).map(({ headers }) => headers['webhook-id'])).size).toBe(1);

  await killAndRestart();
  await raise(server, info('two'));
  expect(titles(await plain.post(1))).toEqual(['two']);
});

test('one reminder comes before expiry, for the cards that are still pending', async () => {
  const plain = await receiver();
  const agent = gated({ approveTimeout: '24s', notify: [hook(plain, { remindBefore: '8s' })] });
  const server = await t.sandbox.serve(agent.folder);
  t.model.script = askingFor(['a', 'b', 'c'].map(draft));
  const run = await submit(server, 'go');
  const [answered, ...others] = await pending(server, agent, 3);
  expect((await plain.post(1)).body.data.cards).toHaveLength(3);
  await server.post(`/api/cards/${answered.id}`, { action: 'deny' });

  const reminder = await plain.post(2);
  expect(reminder.body.data.cards).toMatchObject(others.toReversed().map(({ id }) => ({ id, reminder: true })));
  expect(reminder.at).toBeGreaterThanOrEqual(Date.parse(others[0].expiresAt) - 8000);
  await agent.ended(run);
  expect(plain.posts.filter(({ raw }) => raw.includes(others[1].id))).toHaveLength(2);
});

test('a saved edit adds, changes and removes channels, and alerts about the agent are sent too', async () => {
  const [first, second] = await Promise.all([receiver(), receiver()]);
  const agent = t.agent(BRIEF);
  const server = await t.sandbox.serve(agent.folder);
  await raise(server, info('minor', { priority: 'medium' }), info('major', { priority: 'high' }));
  await pending(server, agent, 2);

  edit(agent, { notify: [hook(first, { priority: 'high' })] });
  expect(titles(await first.post(1))).toEqual(['major']);
  edit(agent, { notify: [hook(first)] });
  expect(titles(await first.post(2))).toEqual(['minor']);
  edit(agent, { notify: [hook(second, { priority: 'urgent' })], limits: { dailyRuns: 1 } });
  expect(titles(await second.post(1))).toEqual(['Paused at limits.dailyRuns']);
  expect(first.posts).toHaveLength(2);
});
