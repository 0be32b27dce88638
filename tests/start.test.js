import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { PROJECT } from '../harness/environment.ts';
import { processesAt } from '../harness/processes.ts';
import { isAlive } from '../harness/sandbox.ts';
import { until } from '../harness/until.ts';
import { calling, useSandbox } from './support/agents.js';

const START = ['scripts/start.ts'];
const t = useSandbox();
const demos = [];

afterEach(() => Promise.all(demos.splice(0).map((demo) => demo.stop('SIGTERM'))));

/** Resolves once the demo has shown its sample run. */
async function startDemo() {
  const child = spawn(process.execPath, START, { cwd: PROJECT, env: t.sandbox.env });
  const closed = once(child, 'close');
  const stop = async (signal) => {
    child.kill(signal);
    return (await closed)[0];
  };
  demos.push({ stop });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (output += text));
  await until(() => output.includes('Serving until Ctrl-C.') || child.exitCode !== null);
  expect(output).toContain('Serving until Ctrl-C.');

  const folder = join(PROJECT, /from (\.demo\/\d+)/.exec(output)[1]);
  const home = join(folder, 'home');
  const temporal = Number(readFileSync(join(home, '.agentmanager/private/temporal/server.pid'), 'utf8'));
  const curl = /^ +(curl .*)$/m.exec(output)[1];
  return {
    output,
    stop,
    curl: async (input = 'Triage ticket 102') =>
      JSON.parse(
        (await execa('sh', ['-c', curl.replace('Triage ticket 102', input)], { env: { no_proxy: '*' } })).stdout,
      ),
    tickets: () => ticketsIn(join(folder, 'ticket-triage/work')),
    left: () => [...processesAt(home).map(({ args }) => args), ...[temporal].filter(isAlive)],
  };
}

function ticketsIn(workdir) {
  return JSON.parse(readFileSync(join(workdir, 'desk.json'), 'utf8')).tickets;
}

test('the demo triages a ticket, leaves an approval in a manager, says that the model is scripted, takes more, and leaves nothing running', async () => {
  const demo = await startDemo();
  expect(demo.output).toMatch(
    /plan…[\s\S]*mcp__desk__route_ticket[\s\S]*check…[\s\S]*\nTicket 101 .*routed to billing/,
  );
  expect(demo.output).toContain('The model is scripted');
  expect(demo.output).toContain('npm start -- examples/ticket-triage');

  const link = new URL(/^ +(http:\S+sign-in\S+)$/m.exec(demo.output)[1]);
  const [, token] = (await fetch(link, { redirect: 'manual' })).headers.get('location').split('#token=');
  const manager = async (path, init) =>
    (await fetch(link.origin + path, { ...init, headers: { authorization: `Bearer ${token}` } })).json();
  expect(await manager('/api/health')).toEqual({ ok: true });
  const card = await until(async () => (await manager('/api/cards?status=pending')).cards[0]);
  expect(card.tool).toBe('mcp__desk__send_reply');
  await manager(`/api/cards/${card.id}`, { method: 'POST', body: '{"action": "approve"}' });
  const [approved] = await until(async () => {
    const { runs } = await manager('/api/agents/-/history?status=done&q=ticket+103+labelled+question');
    return runs.length > 0 && runs;
  });
  expect(approved.result).toContain('The reply was sent.');

  expect(await demo.curl()).toMatchObject({ status: 'done', result: expect.stringContaining('Ticket 102') });
  expect(demo.tickets().slice(0, 2)).toMatchObject([
    { label: 'billing', team: 'billing', draft: expect.stringContaining('second charge') },
    { label: 'bug', team: 'engineering', draft: expect.stringContaining('export') },
  ]);
  expect(await demo.curl('ticket 9')).toMatchObject({
    status: 'partial',
    result: expect.stringMatching(/no ticket 9/),
  });
  expect(await demo.curl('hello')).toMatchObject({ status: 'partial', result: expect.stringMatching(/scripted/) });
  // The model that the caller's own environment names.
  expect(t.model.requests).toEqual([]);

  expect(await demo.stop('SIGINT')).toBe(0);
  // Sooner than Temporal would leave if it lingered.
  await until(() => demo.left().length === 0, 8000);
});

test('two demos work side by side while the usual port is taken, and one that is killed leaves nothing', async () => {
  const squatter = createServer().unref();
  // If this fails, something else has the port, which serves as well.
  await once(squatter.listen(7700, '127.0.0.1'), 'listening').catch(() => {});
  const [first, second] = await Promise.all([startDemo(), startDemo()]);
  squatter.close();

  await first.stop('SIGKILL');
  await until(() => first.left().length === 0);
  expect(await second.curl()).toMatchObject({ status: 'done' });
  expect(first.tickets()[1].team).toBeUndefined();
});

test("with a folder, it runs that agent on the caller's environment, from where the command was typed", async () => {
  const agent = t.agent({ desk: true, allow: ['mcp__desk__send'] });
  t.model.script = calling([['mcp__desk__send', { to: 'billing' }]]);
  const start = (...args) =>
    execa(process.execPath, [...START, ...args], {
      cwd: PROJECT,
      env: { ...t.sandbox.env, INIT_CWD: t.sandbox.folder },
      extendEnv: false,
      reject: false,
    });

  expect(await start(agent.name, '--once', 'go')).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/sent/) });
  expect(agent.sent()).toEqual([{ to: 'billing' }]);
  expect(await start('nowhere')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('nowhere') });
});

test.each(['scripts/setup.js', 'dist/agentkit.js'])(
  '%s tells the user of an old Node which to install',
  async (file) => {
    const old = "data:text/javascript,Object.defineProperty(process.versions, 'node', { value: '24.1.0' })";
    const { engines } = JSON.parse(readFileSync(join(PROJECT, 'package.json'), 'utf8'));
    expect(await execa(process.execPath, ['--import', old, file], { cwd: PROJECT, reject: false })).toMatchObject({
      exitCode: 1,
      stderr: `agentkit: This is Node 24.1.0. Install Node ${engines.node.replace('>=', '')} or newer, and try again.`,
    });
  },
);
