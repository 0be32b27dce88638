import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { generate } from 'selfsigned';
import { loadAgent } from '../client/agent/load.ts';
import { describeAttachment, storeAttachment } from '../client/cards/attachments.ts';
import { Inbox } from '../client/cards/inbox.ts';
import { RunStore } from '../client/runs/store.ts';
import { approvalDraft } from '../domain/cards/call-cards.ts';
import { CARD_WORKFLOW, cardWorkflowOptions } from '../domain/cards/card.ts';
import { parseCardReport } from '../domain/report/reported-card.ts';
import { until } from '../harness/until.ts';
import { readCertificate } from '../server/remote/certificate.ts';
import { CardRelay } from '../worker/report/card-relay.ts';
import { Reporter } from '../worker/report/reporter.ts';
import { UnsentRuns } from '../worker/report/unsent-runs.ts';
import { pending } from './support/agents.js';
import { PHONE, seriousViolations, useBrowser } from './support/browser.js';
import { eventually, logEndedRuns, overHttps, useManager } from './support/reporting.js';

const t = useManager();
const browser = useBrowser(t);
const HTML = '<img src=x onerror="document.title=1">';
const EXTENDED = {
  instance: 'one',
  temporal: 'other',
  now: Date.now(),
  online: true,
  open: {},
  waiting: [],
  askedAgain: [],
};
const bearer = (token) => ({ authorization: `Bearer ${token}` });
const owner = () => bearer(t.sandbox.env.AGENTKIT_TOKEN);
const run = (id, more) => ({
  id,
  status: 'done',
  source: 'cron',
  costUsd: 0.25,
  ms: 9,
  result: 'ok',
  at: Date.now(),
  ...more,
});
const approval = (id) => ({ id, tool: 'Bash', input: { command: 'ls' }, run: 'r1', at: new Date().toISOString() });

/** A program that checks in as `<name>@box`, with a new token. */
async function reporter(name, about = {}) {
  const { AGENTKIT_REPORT_TOKEN: token } = await t.variables();
  const agent = { name, title: name, engine: 'claude', triggers: [], host: 'box', pid: 1, version: null, ...about };
  const checkIn = (body) => t.manager.post('/api/agentkit/report', { agent, current: null, ...body }, bearer(token));
  return { name: `${name}@box`, token, checkIn, first: await checkIn() };
}

const PLAIN = { type: 'info', priority: 'low', title: 'Hi', description: '', actions: [{ id: 'ok', label: 'OK' }] };

async function raiseCard(agent, id, draft) {
  const card = { ...draft, id, agent, role: '', createdAt: new Date().toISOString() };
  await (await t.temporal()).workflow.start(CARD_WORKFLOW, cardWorkflowOptions(card));
}

/** An agent's side in this process. The manager is a loopback server that gives `answer`'s status and body. */
async function reportingTo(answer, agent, secrets = {}) {
  const server = createServer(async (request, response) => {
    const isFile = request.url.includes('/attachments/');
    const { status, body } = await answer(
      isFile ? await once(request.resume(), 'end').then(() => {}) : await json(request),
    );
    response.writeHead(status, { connection: 'close' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const current = { ...loadAgent(agent.folder), secrets };
  const warnings = [];
  const side = new Reporter(
    { url: `http://127.0.0.1:${server.address().port}`, token: 'made-up' },
    {
      live: { current },
      store: new RunStore(current.stateFolder),
      client: await t.temporal(),
      backlog: () => ({ working: [], waiting: 0, queued: 0 }),
      log: { warn: (line) => warnings.push(line) },
    },
  );
  const { signal } = new AbortController();
  return { warnings, checkIn: () => side.checkIn(true, signal), sendFiles: () => side.sendFiles(signal) };
}

test('a client that speaks only the original’s shape is listed, counted once, and given its decisions', async () => {
  const old = await reporter('old');
  expect(old.first.body).toEqual({ ok: true, decisions: [] });
  const body = { runs: [run('r1'), run('r2', { status: 'failed' })], pending: ['ap-1', 'ap-2', 'ap-3'].map(approval) };
  await Promise.all([old.checkIn(body), old.checkIn(body)]);
  const cards = await pending(t.manager, old, 3);
  const copy = (id) => cards.find((card) => card.id.endsWith(id));
  const entry = await t.reporting('old');
  expect(entry).toMatchObject({ key: 'old@box', online: true, totals: { runs: 2, failed: 1, costUsd: 0.5 } });
  expect(entry.pending.map(({ id }) => id).sort()).toEqual(['ap-1', 'ap-2', 'ap-3']);

  const edit = await t.manager.post(`/api/cards/${copy('ap-1').id}`, { action: 'approve', input: { command: 'id' } });
  expect(edit.body.error).toMatch(/only yes and no/);
  const decide = (key, id, allow) => t.manager.post(`/api/agentkit/agents/${key}/approvals/${id}`, { allow });
  expect((await decide('old@box', 'ap-1', true)).body.key).toBe('old@box');
  await decide('old@box', 'ap-2', 'true');
  const refusals = [decide('old@box', 'ap-1', false), decide('old@box', 'ap-9', true), decide('no@box', 'ap-1', true)];
  expect((await Promise.all(refusals)).map(({ status }) => status)).toEqual([409, 409, 404]);
  expect((await old.checkIn(body)).body.decisions).toEqual([
    { id: 'ap-1', allow: true, by: 'AGENTKIT_TOKEN' },
    { id: 'ap-2', allow: false, by: 'AGENTKIT_TOKEN' },
  ]);
  expect((await t.card(copy('ap-1'))).sending).toBe(true);

  await old.checkIn({ pending: [] });
  expect(await t.card(copy('ap-1'))).toMatchObject({ sending: false, decision: { action: 'approve' } });
  expect((await t.card(copy('ap-3'))).status).toBe('dismissed');
});

test('a yes is not given to another call that takes the same id', async () => {
  const restarted = await reporter('restarted');
  await restarted.checkIn({ pending: [approval('ap-1')] });
  const [card] = await pending(t.manager, restarted, 1);
  await t.manager.post(`/api/cards/${card.id}`, { action: 'approve' });
  const { body } = await restarted.checkIn({ pending: [{ ...approval('ap-1'), input: { command: 'rm notes' } }] });
  expect(body.decisions).toMatchObject([{ id: 'ap-1', allow: false, note: expect.stringMatching(/new id/) }]);
  expect(await t.card(card)).toMatchObject({ status: 'dismissed', unused: { action: 'approve' } });
});

test('a reporter token speaks only for its own agents, and reads nothing', async () => {
  const victim = await reporter('victim');
  await victim.checkIn({ pending: [approval('ap-1')] });
  const [card] = await pending(t.manager, victim, 1);
  await t.manager.post(`/api/cards/${card.id}`, { action: 'approve' });

  const other = await reporter('victim');
  expect(other.token).not.toBe(victim.token);
  expect([other.first.status, other.first.body.error]).toEqual([409, expect.stringMatching(/another token/)]);
  const own = { agent: { name: 'other', host: 'box' }, pending: [approval('ap-1'), approval(card.id)] };
  await other.checkIn(own);
  expect((await other.checkIn(own)).body.decisions).toEqual([]);
  const upload = '/api/agentkit/report/victim@box/cards/ap-1/attachments/0';
  expect((await t.manager.post(upload, 'x', bearer(other.token))).body.error).toMatch(/No agent has reported/);
  expect((await victim.checkIn({ extended: { ...EXTENDED, cards: [] } })).body.error).toMatch(
    /Another folder is reporting as victim@box/,
  );

  const reads = [
    '/api/cards',
    `/api/cards/${card.id}`,
    `/api/cards/${card.id}/attachments/0`,
    '/api/agents',
    '/metrics',
  ];
  for (const path of [...reads, '/api/agentkit/agents', '/api/agentkit/connect', '/api/session', '/temporal'])
    expect([path, (await t.manager.get(path, bearer(other.token))).status]).toEqual([path, 403]);
  for (const path of [`/api/cards/${card.id}`, '/api/agentkit/agents/other@box/approvals/ap-1'])
    expect((await t.manager.post(path, { allow: true }, bearer(other.token))).status).toBe(403);
  expect((await t.manager.post('/api/agentkit/report', own, bearer('wrong'))).status).toBe(401);
});

test('what a reporter sends is bounded, and one bad card holds up no other', async () => {
  const loud = await reporter('loud', { title: 'x'.repeat(9000), chat: 'javascript:alert(1)', host: 'a/b@c' });
  expect(await t.reporting('loud')).toMatchObject({ key: 'loud@a-b-c', title: `${'x'.repeat(199)}…`, chat: null });
  const tooMuch = [{ agent: { name: 'Local@x' } }, { runs: Array(51).fill(run('r')) }, { more: 'x'.repeat(3e6) }];
  expect(await Promise.all(tooMuch.map(async (body) => (await loud.checkIn(body)).status))).toEqual([400, 400, 413]);

  const actions = [{ id: 'approve', label: 'Yes' }];
  const card = (id, more) => ({ id, type: 'approval_needed', title: id, createdAt: Date.now(), actions, ...more });
  const inputSchema = { properties: { to: { type: 'string', pattern: '^(a+)+$' } } };
  const agent = { name: 'newer', host: 'box' };
  const { body } = await loud.checkIn({
    agent,
    extended: {
      ...EXTENDED,
      waiting: ['unseen'],
      // Its clock is a day behind, and its card has an hour left.
      now: Date.now() - 86_400_000,
      cards: [
        card('large', { reportContent: 'x'.repeat(300_000) }),
        card('deep', { metadata: { a: JSON.parse(`${'['.repeat(500)}${']'.repeat(500)}`) } }),
        card('good', {
          ...{ agent: 'local', run: 'theirs', tool: 'send', expiresAt: Date.now() - 82_800_000 },
          call: { input: { to: 'a' }, inputSchema, rules: [] },
          attachments: [{ name: 'a.txt', bytes: 1, sha256: '0'.repeat(64) }],
        }),
      ].map((one) => ({ card: one })),
    },
  });
  expect(body.extended).toMatchObject({ missing: ['unseen'], refused: [{ id: 'large' }, { id: 'deep' }] });
  const good = await t.card((await pending(t.manager, { name: 'newer@box' }, 1))[0]);
  expect([good.run, good.call.inputSchema]).toEqual([undefined, { properties: { to: { type: 'string' } } }]);
  expect(Date.parse(good.expiresAt)).toBeGreaterThan(Date.now());
  const forged = await t.manager.post(
    '/api/agentkit/report/newer@box/cards/good/attachments/0',
    'x',
    bearer(loud.token),
  );
  expect(forged.body.error).toMatch(/not the file that the card describes/);
});

test('an agent gets past an edit that it cannot check, a huge answer, and a card that Temporal has dropped', async () => {
  const client = await t.temporal();
  const inbox = new Inbox(client);
  const relay = new CardRelay('relayed', inbox, t.sandbox.folder);
  const raise = (id, draft) => raiseCard('relayed', id, draft);
  const lookUntil = (holds) => until(() => relay.look().then((news) => holds(news) && news));
  await raise('note', PLAIN);
  expect((await lookUntil(({ all }) => all.length === 1)).isWaiting).toBe(true);

  const names = Array.from({ length: 30 }, (_, number) => `field${number}`);
  await raise('form', { ...PLAIN, inputs: names.map((name) => ({ name, label: name, type: 'text' })) });
  const inPython = { properties: { to: { type: 'string', pattern: '(?P<name>a)' } } };
  await raise('edited', approvalDraft({ tool: 'send', input: { to: 'a' } }, [], inPython));
  await relay.decide(await lookUntil(({ all }) => all.length === 3), [
    { id: 'edited', answer: { action: 'approve', input: { to: 'aa' } } },
    { id: 'form', answer: { values: Object.fromEntries(names.map((name) => [name, 'é'.repeat(20_000)])) } },
    { id: 'note', answer: { action: 'ok' } },
  ]);

  // Temporal takes minutes to delete a workflow, so this summary is given an id that it never had.
  const changed = (await relay.look()).changed.map((card) => (card.id === 'note' ? { ...card, id: 'gone' } : card));
  const reports = (await relay.reportsOf(changed)).map(parseCardReport);
  expect(Object.fromEntries(reports.map((report) => [report.card.id, report]))).toMatchObject({
    edited_1: { card: { remote: { refusal: expect.stringMatching(/cannot check an edit/) } } },
    form: { settlement: { decision: { action: 'ok' } } },
    gone: { settlement: { decision: { action: 'ok' } } },
  });
});

test('a card that still waits is offered again if the manager has closed its copy', async () => {
  const relay = new CardRelay('reopened', new Inbox(await t.temporal()), join(t.sandbox.folder, 'reopened'));
  const { AGENTKIT_REPORT_TOKEN: token } = await t.variables();
  const checkIn = async (more) => {
    const body = {
      agent: { name: 'reopened', host: 'box' },
      extended: { ...EXTENDED, now: Date.now(), cards: [], ...more },
    };
    return (await t.manager.post('/api/agentkit/report', body, bearer(token))).body.extended;
  };
  const tell = async () => {
    const news = await relay.look();
    const cards = await relay.reportsOf(news.changed);
    const { missing, closed } = await checkIn({ waiting: [...news.waiting.keys()], cards });
    relay.acknowledge(
      news,
      cards.map((report, index) => [news.changed[index], report]),
      missing,
    );
    relay.reopen(news, closed);
    return (await t.manager.get('/api/cards?status=pending&agent=reopened@box')).body.cards;
  };
  await raiseCard('reopened', 'kept', PLAIN);
  const first = await eventually(async () => (await tell())[0]);
  await checkIn({ waiting: [] });
  expect((await t.card(first)).status).toBe('dismissed');
  const second = await eventually(async () => (await tell()).find(({ id }) => id !== first.id));
  expect(await t.card(second)).toMatchObject({ id: `${first.id}_1`, status: 'pending' });
});

test('an agent that has lost its place sends its runs again, and only new ones are counted', async () => {
  const { AGENTKIT_REPORT_TOKEN: token } = await t.variables();
  const start = Date.now() - 60_000;
  const runs = Array.from({ length: 551 }, (_, number) => run(`r${number}`, { at: start + number }));
  const send = (instance, from, to) => {
    const extended = { ...EXTENDED, instance, now: Date.now(), online: false, cards: [] };
    const body = { agent: { name: 'forgetful', host: 'box' }, runs: runs.slice(from, to), extended };
    return t.manager.post('/api/agentkit/report', body, bearer(token));
  };
  for (let from = 0; from < 550; from += 50) await send('one', from, from + 50);
  await send('two', 0, 50);
  await send('two', 510, 551);
  expect((await t.manager.get('/api/agentkit/agents/forgetful@box')).body.totals.runs).toBe(551);
});

test('after the index of runs is rebuilt, no run is skipped or sent again', async () => {
  const agent = t.agent({});
  const state = agent.path('.agentkit');
  const unsent = () => new UnsentRuns(new RunStore(state), join(state, 'report'));
  await logEndedRuns(agent, 5);
  const before = unsent();
  before.acknowledge(before.next());
  const store = new RunStore(state);
  const later = { t: new Date(Date.now() + 60_000).toISOString(), source: 'cli', conversation: null };
  await store.append('later', { ...later, type: 'start', input: 'x' }, { durable: false });
  await store.append('later', { ...later, type: 'end', status: 'done', result: 'ok' }, { durable: false });
  for (const file of ['runs.index', 'runs/earlier-0.jsonl', 'runs/earlier-1.jsonl']) rmSync(join(state, file));
  const after = unsent();
  const runs = after.next();
  expect(runs.map(({ id }) => id)).toEqual(['later']);
  after.acknowledge(runs);
  expect(unsent().next()).toEqual([]);
});

test('a secret that equals the agent’s name is masked everywhere but in that name', async () => {
  const heard = [];
  const answer = (body) => heard.push(body) && { status: 200, body: { ok: true } };
  const agent = t.agent({ name: 'billing-bot', description: 'Signs in as billing-bot.' });
  await (await reportingTo(answer, agent, { DB_USER: 'billing-bot' })).checkIn();
  expect(heard[0].agent).toMatchObject({ name: 'billing-bot', description: expect.stringMatching(/as \$\{DB_USER\}/) });
});

test('an attachment is not sent over and over once the allowance is spent', async () => {
  const agent = t.agent({});
  const content = Buffer.from('figures');
  await storeAttachment(await t.temporal(), 'with-file', 0, content);
  await raiseCard(agent.name, 'with-file', { ...PLAIN, attachments: [describeAttachment('a.txt', content)] });
  let uploads = 0;
  const side = await reportingTo((checkIn) => {
    if (checkIn) return { status: 200, body: { extended: { key: 'a@box' } } };
    uploads++;
    return { status: 429, body: { error: 'Spent.' } };
  }, agent);
  await eventually(() =>
    side
      .checkIn()
      .then(side.sendFiles)
      .then(() => uploads),
  );
  await side.sendFiles();
  expect([uploads, side.warnings]).toEqual([1, [expect.stringMatching(/again in an hour.*Spent/)]]);
});

test('remote access checks Host and Origin, signs a phone in once, and never shows the way to connect', async () => {
  const { AGENTKIT_REPORT_URL: url, AGENTKIT_REPORT_CERT: cert } = await t.variables();
  // What a log holds lets nobody in from the network.
  const logged = t.manager.stderr.match(/\/sign-in\S+/g);
  expect([logged.length, (await overHttps(url + logged[0])).status]).toEqual([1, 401]);
  expect(t.manager.stderr).not.toMatch(/[█▀▄]/);
  const [link] = (await t.manager.post('/api/agentkit/connect/phone')).body.links;
  const signedIn = await overHttps(link);
  expect(signedIn).toMatchObject({ status: 302, fingerprint256: cert });
  expect(signedIn.headers['set-cookie'][0]).toMatch(/HttpOnly; Secure; SameSite=Strict/);
  expect((await overHttps(link)).status).toBe(401);

  const phone = bearer(signedIn.headers.location.split('=')[1]);
  const status = async (path, headers) => (await overHttps(url + path, { headers: { ...phone, ...headers } })).status;
  expect(await status('/api/cards', { origin: url })).toBe(200);
  expect(await status('/api/cards', { origin: url.replace('https', 'http') })).toBe(403);
  expect(await status('/api/cards', { host: 'other.invalid' })).toBe(403);
  expect(await status('/api/agentkit/connect')).toBe(403);
  expect((await t.manager.get('/api/agentkit/connect', { 'x-forwarded-for': '127.0.0.1' })).status).toBe(403);
});

test('the pages show who reports in, an answer that is on its way, and how to connect', async () => {
  const far = await reporter('paged', { title: `Paged ${HTML}`, description: HTML });
  const body = { runs: [run('r1', { result: `Found ${HTML}` })], pending: [approval('ap-1')] };
  await far.checkIn(body);
  const [card] = await pending(t.manager, far, 1);
  const page = await browser.open(t.manager, '/agents');
  const press = (name) => page.getByRole('button', { name, exact: true }).click();

  await press('Connect one from elsewhere');
  const variables = Object.entries(await t.variables()).map((pair) => pair.join('='));
  for (const line of variables) await page.getByText(line).waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await press('Close');
  await press('Sign in a phone');
  const link = await page.getByRole('link', { name: /Sign-in link/ }).getAttribute('href');
  const phone = await browser.open({ url: new URL(link).origin }, link, {
    ...PHONE,
    token: null,
    ignoreHTTPSErrors: true,
  });
  await phone.getByRole('link', { name: 'Agents', exact: true }).click();
  await phone.getByRole('region', { name: 'Reporting in' }).getByRole('link', { name: 'Paged' }).click();
  await phone.getByText(`Found ${HTML}`).first().waitFor();
  expect(await phone.locator('main img').count()).toBe(0);

  await page.goto(`/inbox/${card.id}?tab=all`);
  await page.getByRole('article').getByRole('button', { name: 'Approve', exact: true }).click();
  await eventually(async () => (await far.checkIn(body)).body.decisions.length === 1);
  await page.goto(`/inbox/${card.id}?tab=all`);
  await page.getByText('Sending to paged@box').waitFor();
  await far.checkIn({ pending: [] });
  await page.getByText('Sending to paged@box').waitFor({ state: 'detached' });
  await page.getByRole('article').getByRole('link', { name: 'Agent', exact: true }).click();
  await page.getByText(`Found ${HTML}`).first().waitFor();

  await phone.getByRole('button', { name: 'Forget' }).click();
  await phone.getByRole('button', { name: 'Forget it' }).click();
  await phone.getByRole('region', { name: 'Reporting in' }).waitFor();
  expect(await phone.getByRole('button', { name: /Connect one|Sign in a phone/ }).count()).toBe(0);
  expect(await t.reporting('paged')).toBeUndefined();
});

test('your own certificate is served under its names, and half of one is refused', async () => {
  const altNames = [{ type: 2, value: 'agents.invalid' }];
  const made = await generate(undefined, { keyType: 'ec', extensions: [{ name: 'subjectAltName', altNames }] });
  const [cert, key] = ['cert.pem', 'key.pem'].map((name) => join(t.sandbox.folder, name));
  writeFileSync(cert, made.cert);
  writeFileSync(key, made.private);
  const remote = ['--remote', '--remote-host=127.0.0.1', '--remote-port=0', '--cert', cert];
  expect(() => readCertificate(cert, undefined)).toThrow(/--cert and --key go together/);
  expect(() => readCertificate(key, cert)).toThrow(/as PEM files/);
  const manager = await t.sandbox.manage([...remote, '--key', key]);
  const [named, numbered] = (await manager.get('/api/agentkit/connect')).body.remote;
  expect(named).toMatch(/^https:\/\/agents\.invalid:/);
  const headers = { ...owner(), host: new URL(named).host };
  expect((await overHttps(`${numbered}/api/cards`, { headers })).status).toBe(200);
});
