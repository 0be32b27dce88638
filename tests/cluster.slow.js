import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import { PROJECT, writeFiles } from '../harness/environment.ts';
import { freePort } from '../harness/free-port.ts';
import { until } from '../harness/until.ts';
import { askingFor, pending, useSandbox } from './support/agents.js';
import { compose, useCluster } from './support/cluster.js';
import { expectSoundFleet } from './support/fleet.js';
import { SERVER_NAME, startTlsFront } from './support/tls-front.js';
import { deliver, SECRET, signed } from './support/triggers.js';

const t = useSandbox();
const cluster = useCluster(t);
const read = (name) => readFileSync(join(PROJECT, name), 'utf8');
const QUICK = { memory: false, loop: { plan: false, check: false } };

/** Runs a service's command as a plain process, with free ports and this cluster's addresses in place of Compose's. */
async function startService(name, args = []) {
  const { build, environment, healthcheck, ports } = compose.services[name];
  const [inside, port] = [ports[0].split(':').at(-1), String(await freePort())];
  const dotEnv = { ...t.sandbox.env, ...cluster.host(name), DESK_WEBHOOK_SECRET: SECRET };
  const here = (text) =>
    text
      .replace('temporal:7233', cluster.address)
      .replace('http://temporal-ui:8080', cluster.ui)
      .replace(new RegExp(`(^|:)${inside}\\b`), `$1${port}`)
      .replace(/\$\{(\w+):(?:\?.*|-(.*))\}/, (_, variable, standard) => dotEnv[variable] ?? standard);
  const env = Object.fromEntries(
    Object.entries(environment).flatMap(([key, value]) => (value ? [[key, here(value)]] : [])),
  );
  const [, ...command] = JSON.parse(
    new RegExp(`AS ${build.target}\n.*?\nCMD (.*?)\n`, 's').exec(read('Dockerfile'))[1],
  );
  const service = t.sandbox.launch([...command.map(here), ...args], {
    env: { ...env, AGENTMGR_HOME: dotEnv.AGENTMGR_HOME, AGENTMGR_PORT: port },
  });
  await service.said(/sign in: /);
  const [, program, ...words] = healthcheck.test.map(here);
  const isHealthy = async () => !(await execa(program, words, { reject: false })).failed;
  return Object.assign(service, { isHealthy, published: `http://127.0.0.1:${port}` });
}

test('the Compose file pins its images, checks the health of all that stays up, and opens only loopback ports', () => {
  const services = Object.values(compose.services);
  const images = [...services.flatMap(({ image }) => image ?? []), /^FROM (\S+)/m.exec(read('Dockerfile'))[1]];
  for (const image of images) expect(image).toMatch(/:\d+\.\d+/);
  for (const { restart, healthcheck, ports = [], volumes = [], depends_on = {} } of services) {
    expect(Boolean(healthcheck)).toBe(Boolean(restart));
    for (const port of ports) expect(port).toMatch(/^127\.0\.0\.1:/);
    for (const volume of volumes) expect(Object.keys(compose.volumes)).toContain(volume.split(':')[0]);
    for (const [other, { condition }] of Object.entries(depends_on))
      expect(condition).toBe(compose.services[other].restart ? 'service_healthy' : 'service_completed_successfully');
  }
  const engine = JSON.parse(read('tests/engines/package.json')).dependencies['@anthropic-ai/claude-code'];
  expect(read('Dockerfile')).toContain(`@anthropic-ai/claude-code@${engine} `);
  for (const [, variable] of read('docker-compose.yml').matchAll(/\$\{(\w+):\?/g))
    expect(read('docs/deploy.md')).toContain(variable);
});

test("Compose's agent takes a webhook, and its reply is approved from Compose's manager", async () => {
  await cluster.makeNamespace();
  const agent = t.agent({ name: 'ticket-triage' });
  const filter = (path) => !['.agentkit', 'work', 'node_modules'].includes(basename(path));
  cpSync(join(PROJECT, compose.services[agent.name].build.args.AGENT), agent.folder, { recursive: true, filter });
  symlinkSync(join(PROJECT, 'node_modules'), agent.path('node_modules'));
  t.model.script = askingFor([['mcp__desk__send_reply', { number: 103, text: 'Choose Invite.' }]]);
  const [manager, own] = await Promise.all([startService('manager'), startService(agent.name, [agent.folder])]);
  for (const service of [manager, own]) {
    expect(await service.isHealthy()).toBe(true);
    expect(service.stderr).toContain(`sign in: ${service.published}/sign-in`);
  }

  const body = JSON.stringify({ ticket: { number: 103 } });
  const { id } = (await deliver(`${own.published}/hooks/ticket`, body, signed(body, SECRET))).body;
  const [card] = await pending(manager, agent, 1);
  const shown = await until(async () =>
    (await manager.get('/api/agents')).body.find(({ status }) => status === 'waiting'),
  );
  expect(shown).toMatchObject({ name: agent.name, local: false, url: own.published });
  await manager.post(`/api/cards/${card.id}`, { action: 'approve' });
  expect((await agent.ended(id)).status).toBe('done');
  expect(readFileSync(agent.path('work/desk.json'), 'utf8')).toContain('Choose Invite.');

  expect((await manager.get('/api/temporal')).body).toEqual({ workflows: '/temporal/namespaces/agentkit/workflows' });
  const history = `/temporal/api/v1/namespaces/agentkit/workflows/${id}/history`;
  expect((await manager.get(history, { authorization: '' })).status).toBe(401);
  const { input } = (await manager.get(history)).body.history.events[0].workflowExecutionStartedEventAttributes;
  const [payload] = (await manager.post('/temporal/codec/decode', input)).body.payloads;
  expect(atob(payload.data)).toContain('Triage the ticket');

  expect(await own.stop()).toBe(0);
  expect(await own.isHealthy()).toBe(false);
  expect(manager.stderr + own.stderr).not.toContain('warning');
});

test("a run with no page, over mTLS and with an API key, waits for another host's manager", async () => {
  const front = await startTlsFront(cluster.address);
  writeFiles(t.sandbox.folder, { 'ca.pem': front.authority, 'client.pem': front.client.cert });
  const withoutCertificate = {
    ...cluster.host('remote'),
    TEMPORAL_ADDRESS: front.address,
    TEMPORAL_API_KEY: 'made-up',
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: 'ca.pem',
    TEMPORAL_TLS_SERVER_NAME: SERVER_NAME,
  };
  const certificate = {
    TEMPORAL_TLS_CLIENT_CERT_PATH: 'client.pem',
    TEMPORAL_TLS_CLIENT_KEY_DATA: front.client.private,
  };
  const agent = t.agent({ ...QUICK, desk: true, approve: ['mcp__desk__send'] });
  t.model.script = askingFor([['mcp__desk__send', { to: 'ada' }]]);
  try {
    const refused = t.sandbox.cli(['inbox'], { env: withoutCertificate });
    const manager = await t.sandbox.manage([], { env: cluster.host('manager') });
    const finished = t.once(agent, 'go', { env: { ...withoutCertificate, ...certificate } });
    const [card] = await Promise.race([pending(manager, agent, 1), finished]);
    await manager.post(`/api/cards/${card.id}`, { action: 'approve' });
    expect((await finished).run.status).toBe('done');
    expect(agent.sent()).toEqual([{ to: 'ada' }]);
    expect(await refused).toMatchObject({ code: 1, stderr: expect.stringContaining('TEMPORAL_TLS') });

    expect(front.calls.filter((call) => call.authorization !== 'Bearer made-up')).toEqual([]);
    // Temporal Cloud finds a key's namespace by this header.
    const unaddressed = front.calls.filter((call) => call['temporal-namespace'] !== 'agentkit');
    expect(unaddressed.map((call) => basename(call[':path'])).filter((name) => name !== 'GetSystemInfo')).toEqual([]);
  } finally {
    front.close();
  }
});

test(
  'six agents in three processes share one Inbox, and those of a killed process catch up',
  () => expectSoundFleet(t, cluster, 6),
  300_000,
);
