import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { gzipSync } from 'node:zlib';
import { useSandbox } from './support/agents.js';
import { BRIEF, deliver, deliverThroughKill, runsOf, runsWhenDone, SECRET, signed } from './support/triggers.js';

const FORM = 'application/x-www-form-urlencoded';
const MULTIPART = 'multipart/form-data; boundary=b';
const part = (disposition, content) => `--b\r\nContent-Disposition: form-data; ${disposition}\r\n\r\n${content}\r\n`;
const context = useSandbox();

async function serve(triggers, spec = {}) {
  const agent = context.agent({ ...BRIEF, triggers, ...spec });
  const server = await context.sandbox.serve(agent.folder);
  return { agent, server, send: (path, body, headers) => deliver(server.url + path, body, headers) };
}

/** `fetch` does not let its caller choose the Host. */
async function statusWithHost(url, host, headers = {}) {
  const [response] = await once(request(url, { method: 'POST', headers: { host, ...headers } }).end('{}'), 'response');
  return response.resume().statusCode;
}

test('JSON, form and text bodies are stored before they are acknowledged', async () => {
  const { agent, send } = await serve([{ webhook: '/in/:team' }, { webhook: '/api/hook', input: 'Sort this.' }]);
  for (const [type, body, input, encoding = 'identity'] of [
    [
      'application/json',
      '\uFEFF{ "id": 9007199254740993,\r\n "t": "a \\u00e9\\"" }',
      '{"id":9007199254740993,"t":"a é\\""}',
    ],
    ['application/json', '', '{}'],
    [FORM, 'a=1&a=2&b=caf%C3%A9+noir', '{"a":["1","2"],"b":"café noir"}'],
    [FORM, `payload=${encodeURIComponent('{"a": 1}')}`, '{"a":1}'],
    [FORM, '{"a": "b=c"}', '{"a":"b=c"}'],
    [FORM, 'is 1+1 = 2?', 'is 1+1 = 2?'],
    ['text/plain; charset=iso-8859-1', Buffer.from('café\n', 'latin1'), 'café\n'],
    [`${FORM}; charset=ISO-8859-1`, 'b=caf%E9+noir', '{"b":"café noir"}'],
    ['Application/JSON; charset=utf-16', Buffer.from('\uFEFF{"a": "é"}', 'utf16le'), '{"a":"é"}'],
    [MULTIPART, `${part('name="é"', '\uFFFD')}--b--\r\n`, '{"é":"\uFFFD"}'],
    ['application/json', gzipSync('{"a": "é"}'), '{"a":"é"}', 'gzip'],
    [
      MULTIPART,
      `${part('name="a"', 'é')}${part('name="f"; filename="a.txt"', 'hi')}${part('name="f"; filename="b"', '\0')}--b--\r\n`,
      '{"a":"é","f":[{"filename":"a.txt","bytes":2,"text":"hi"},{"filename":"b","bytes":1,"omitted":"It is not UTF-8 text."}]}',
    ],
  ]) {
    const answer = await send('/in/ops', body, { 'content-type': type, 'content-encoding': encoding });
    expect(answer).toMatchObject({ status: 200, body: { accepted: true } });
    expect(agent.log(answer.body.id)[0]).toMatchObject({ input, source: 'webhook /in/:team' });
  }
  expect(agent.log((await send('/API/hook/', '[1]')).body.id)[0].input).toBe('Sort this.\n\n[1]');
});

test('a bad signature gives 401, an oversized body 413 and broken JSON 400, and none starts anything', async () => {
  const { agent, server, send } = await serve([{ webhook: '/in', secret: SECRET }]);
  const large = JSON.stringify('x'.repeat(2 * 1024 * 1024));
  for (const [body, headers, status] of [
    ['{}', {}, 401],
    ['{}', signed('{}', 'another secret'), 401],
    ['{ }', signed('{}'), 401],
    ['{}', { 'x-hub-signature-256': 'é' }, 401],
    ['{}', { authorization: `Bearer ${context.sandbox.env.AGENTKIT_TOKEN}` }, 401],
    ['{}', { 'webhook-signature': 'v1,AAAA' }, 401],
    ['{}', { 'x-github-event': 'ping' }, 401],
    [large, signed(large), 413],
    ['{"a":', signed('{"a":'), 400],
  ]) {
    expect(await send('/in', body, headers)).toEqual({ status, body: { error: expect.any(String) } });
  }
  for (const [body, headers, status, cause] of [
    [Buffer.from('"café"', 'latin1'), {}, 400, /not UTF-8 text.*name its charset/],
    [Buffer.from('hello', 'utf16le'), { 'content-type': 'text/plain' }, 400, /not UTF-8 text/],
    ['b=caf%E9', { 'content-type': FORM }, 400, /not UTF-8 text/],
    [gzipSync('{}'), {}, 400, /its compression in Content-Encoding/],
    ['{}', { 'content-encoding': 'gzip' }, 400, /not compressed as its Content-Encoding says/],
    ['{}', { 'content-encoding': 'zip' }, 415, /Use gzip, deflate or br/],
    ['{}', { 'content-type': 'text/plain; charset=ansi' }, 415, /Send it as UTF-8/],
    ['a=b', { 'content-type': MULTIPART }, 400, /Check the boundary/],
    [
      Buffer.from(`${part('name="a"', 'café')}--b--\r\n`, 'latin1'),
      { 'content-type': MULTIPART },
      400,
      /not UTF-8 text/,
    ],
  ]) {
    const answer = await send('/in', body, { ...signed(body), ...headers });
    expect(answer).toEqual({ status, body: { error: expect.stringMatching(cause) } });
  }
  const latin1 = { method: 'POST', headers: {}, body: Buffer.from('{"input": "café"}', 'latin1') };
  expect(await server.request('/api/runs', latin1)).toMatchObject({
    status: 400,
    body: { error: expect.stringContaining('not UTF-8') },
  });
  const piped = await context.sandbox.cli(['run', agent.folder, '--once', '-'], { input: latin1.body });
  expect(piped).toMatchObject({ code: 1, stderr: expect.stringContaining('The input is not UTF-8 text.') });
  expect(runsOf(agent)).toEqual([]);
});

test('each kind of proof is accepted, and each kind of delivery id gives one run', async () => {
  const key = Buffer.from('twenty-four made-up bytes');
  const { agent, send } = await serve([
    { webhook: '/a', secret: SECRET },
    { webhook: '/b', secret: `whsec_${key.toString('base64')}` },
  ]);
  const body = 'not JSON: é';
  const standard = (secret, age = 0) => {
    const time = Math.floor(Date.now() / 1000) - age;
    const signature = createHmac('sha256', secret).update(`one.${time}.${body}`).digest('base64');
    return { 'webhook-id': 'one', 'webhook-timestamp': time, 'webhook-signature': `v1,b2xk v1,${signature}` };
  };
  const post = (path, headers) => send(path, body, { 'content-type': 'text/plain', ...headers });
  for (const [path, headers] of [
    ['/a', { ...signed(body), 'x-github-delivery': 'two' }],
    ['/a', { authorization: `Bearer ${SECRET}`, 'idempotency-key': 'three' }],
    ['/a', standard(SECRET)],
    ['/b', standard(key)],
  ]) {
    const [first, second] = await Promise.all([post(path, headers), post(path, headers)]);
    expect(first).toMatchObject({ status: 200, body: { accepted: true, id: second.body.id } });
  }
  expect((await post('/b', { ...standard(key), 'x-github-delivery': 'other' })).body.repeated).toBe(true);
  expect(await post('/b', standard(key, 400))).toMatchObject({
    status: 401,
    body: { error: expect.stringContaining('too old') },
  });
  expect(runsOf(agent)).toHaveLength(4);
});

test("pings and filtered events start nothing, and a key keeps one ticket's events in one conversation", async () => {
  const { agent, send } = await serve(
    [
      {
        webhook: '/in',
        key: 'issue.id',
        filter: { 'headers.X-GitHub-Event': 'issues', 'sender.type': { not: 'Bot' } },
      },
      { webhook: '/in', input: 'A release.', filter: { 'headers.X-GitHub-Event': 'release' } },
    ],
    { concurrency: 3 },
  );
  const event = (name, body) => send('/in', body, { 'x-github-event': name });
  for (const [name, body] of [
    ['ping', '{}'],
    ['push', '{}'],
    ['issues', '{"sender":{"type":"Bot"}}'],
  ]) {
    expect(await event(name, body)).toMatchObject({ status: 200, body: { accepted: false } });
  }
  expect(runsOf(agent)).toEqual([]);

  await event('issues', '{"issue":{"id":9007199254740993},"note":"first-note"}');
  await event('issues', '{"issue":{"id":9007199254740993},"note":"second-note"}');
  await event('issues', '{"issue":{"id":9007199254740992},"note":"other-note"}');
  await event('release', '{}');
  expect((await runsWhenDone(agent, 4)).at(-1)).toMatchObject({ input: 'A release.\n\n{}', conversation: null });
  const heard = (note) => context.model.requests.find(({ input }) => input.includes(note)).body;
  expect(heard('second-note')).toContain('first-note');
  expect(heard('other-note')).not.toContain('first-note');
});

test('a webhook without a secret refuses what is forwarded or comes from a browser', async () => {
  const { agent, server, send } = await serve([{ webhook: '/in' }]);
  for (const header of ['x-forwarded-for', 'forwarded', 'cf-connecting-ip', 'x-real-ip', 'origin']) {
    expect((await send('/in', '{}', { [header]: server.url })).status).toBe(403);
  }
  expect(await statusWithHost(`${server.url}/in`, 'tunnel.example')).toBe(403);
  expect(runsOf(agent)).toEqual([]);
});

test("the webhooks' own port takes a tunnel's requests, and serves nothing else", async () => {
  const { server } = await serve([{ webhook: '/in', secret: SECRET }], {
    interfaces: { http: { port: 0 }, webhooks: { port: 0 } },
  });
  const url = /webhooks: (\S+)/.exec(server.stderr)[1];
  expect(await statusWithHost(`${url}/in`, 'tunnel.example', { ...signed('{}'), 'x-forwarded-for': '192.0.2.1' })).toBe(
    200,
  );
  expect(await statusWithHost(`${url}/in`, 'localhost')).toBe(401);
  expect((await server.get(`${url}/api/health`)).status).toBe(404);
  expect((await server.post(`${url}/api/runs`)).status).toBe(404);
});

test('12 signed deliveries, each sent twice, with a kill -9 in the middle, give 12 runs', async () => {
  expect(await deliverThroughKill(context, 12)).toHaveLength(12);
});
