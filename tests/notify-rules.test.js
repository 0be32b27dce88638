import { once } from 'node:events';
import { createServer } from 'node:http';
import { parseAgentFile } from '../domain/agent/parse.ts';
import { send } from '../worker/notify/send.ts';
import { oneMessageOf, postFor } from '../worker/notify/services.ts';

const channelsOf = (yaml, env = {}) =>
  parseAgentFile('agent.yaml', `name: triage\ngoal: g\nnotify:\n${yaml}\n`, { env, isExistingPath: () => false }).spec
    .notify;

test('a channel needs only its URL, which may come from a variable that is not set yet', () => {
  expect(channelsOf('  slack: https://example.com/hush')).toEqual([
    { service: 'slack', url: 'https://example.com/hush', priority: 'low', remindBefore: 3_600_000, spacing: 30_000 },
  ]);
  expect(channelsOf('  - ntfy: ${TOPIC_URL}\n    remindBefore: false')).toMatchObject([{ remindBefore: 0 }]);
});

test.each([
  ['  - slak: https://example.com/hush', /line 4.*Did you mean "slack"|:4.*Did you mean "slack"/],
  ['  - slack: example.com/hush', /starts with http/],
  ['  - slack: ${EMPTY}', /\$\{EMPTY\} does not fit/],
  ['  - https://example.com/hush', /Write one of slack/],
  ['  - priority: high', /Write one of slack/],
  ['  - ntfy: https://hush.example.com', /End the URL with the topic/],
  ['  - webhook: https://example.com/hush', /Add secret/],
  ['  - { slack: "https://example.com/hush", secret: s }', /Only webhook takes a secret/],
  ['  - { slack: "https://example.com/hush", priority: loud }', /low, medium, high or urgent/],
  ['  - { ntfy: "https://example.com/hush", token: "a\\nb: c" }', /token alone/],
  ['  - { slack: "https://example.com/hush", link: "https://a.example/?x" }', /page alone/],
  ['  slack: https://example.com/hush\n  discord: https://example.com/2', /list item of its own/],
  ['  - slack: https://example.com/hush\n  - discord: https://example.com/hush', /earlier channel/],
  ['  - slack: "https://example.com/hush\n', /agent\.yaml/],
])('%j is refused with its fix, and without quoting the URL', (yaml, fix) => {
  expect(() => channelsOf(yaml, { EMPTY: '' })).toThrow(fix);
  expect(() => channelsOf(yaml, { EMPTY: '' })).not.toThrow(/hush/);
});

test('a message goes by way of HTTPS_PROXY', async () => {
  const asked = [];
  const proxy = createServer().on('connect', (request, socket) => {
    asked.push(request.url);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const { port } = proxy.address();
  Object.assign(process.env, { https_proxy: `http://127.0.0.1:${port}`, no_proxy: '' });
  const failure = await send({ url: `https://localhost:${port}/hook`, body: '{}' });
  proxy.close();
  expect([asked, failure]).toMatchObject([[`localhost:${port}`], { retryAfterMs: 0 }]);
});

describe.each([1, 12, 5000])('%d cards of the largest size', (count) => {
  const bodies = (service) =>
    ['&', '請', '😀', '"'].map((character) => {
      const card = { title: character.repeat(200), description: character.repeat(4000), priority: 'high' };
      const all = Array.from({ length: count }, (_, id) => ({ card: { ...card, id: `card-${id}` }, reminder: false }));
      const channel = { service, url: 'https://example.com/topic', secret: 'made-up' };
      const page = `https://example.com/${'p'.repeat(280)}`;
      return JSON.parse(postFor(channel, { agent: 'triage', notices: oneMessageOf(all, channel), page }).body);
    });
  const accountedFor = (text) => text.match(/\/inbox\/card-/g).length + Number(/And (\d+) more/.exec(text)?.[1] ?? 0);

  test("fit each service's limits, and each is shown or counted", () => {
    for (const { blocks } of bodies('slack')) {
      expect(blocks.length).toBeLessThanOrEqual(50);
      for (const block of blocks) expect((block.text ?? block.elements[0]).text.length).toBeLessThanOrEqual(3000);
      expect(accountedFor(JSON.stringify(blocks))).toBe(count);
    }
    for (const { content } of bodies('discord')) {
      expect(content.length).toBeLessThanOrEqual(2000);
      expect(accountedFor(content)).toBe(count);
    }
    for (const { message } of bodies('ntfy')) {
      expect(Buffer.byteLength(message)).toBeLessThanOrEqual(4096);
      expect(accountedFor(message)).toBe(count);
    }
    for (const { data } of bodies('webhook')) expect(data.cards).toHaveLength(Math.min(count, 100));
  });
});
