import { cpSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pause, resume } from '../client/agent/holds.ts';
import { loadAgent } from '../client/agent/load.ts';
import { RunStore } from '../client/runs/store.ts';
import { BacklogFullError } from '../domain/errors.ts';
import { PROJECT } from '../harness/environment.ts';
import { until } from '../harness/until.ts';
import { startTriggers } from '../worker/triggers/index.ts';
import { calling, NEVER, useSandbox } from './support/agents.js';
import { BRIEF, backdate, runsOf, runsWhenDone, triggerStates } from './support/triggers.js';

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const context = useSandbox();
const silent = { info() {}, warn() {} };

/** Writes the state of a first start, and dates it back. */
async function wasDownFor(agent, ms) {
  const runs = { store: new RunStore(agent.path('.agentkit')) };
  await startTriggers({ agent: loadAgent(agent.folder), runs, log: silent }).stop();
  backdate(agent, ms);
}

test('check prints the next three times, in local time or the time zone', async () => {
  const agent = context.agent({ triggers: [{ cron: '0 9 29 2 *' }, { cron: '0 9 1 1 *', timezone: 'Europe/Berlin' }] });
  const { stdout } = await context.sandbox.cli(['check', agent.folder], { env: { TZ: 'Asia/Tokyo' } });
  expect(stdout).toMatch(/cron 0 9 29 2 \*: (\d{4}-02-29 09:00 GMT\+9(, |\n)){3}/);
  expect(stdout).toMatch(/cron 0 9 1 1 \*: (\d{4}-01-01 09:00 CET(, |\n)){3}/);
});

test('through a pause, a queued slot past catchUp is cancelled, and a new one waits', async () => {
  const daily = (catchUp) => [1, 2].map(() => ({ every: '1d', catchUp }));
  const monthly = { every: '30d', catchUp: '2h' };
  const agent = context.agent({ ...BRIEF, triggers: [...daily('2h'), monthly] });
  await wasDownFor(agent, DAY + 5 * MINUTE);
  context.model.script = () => NEVER;
  await context.sandbox.serve(agent.folder);
  await until(() => context.model.requests.length > 0 && triggerStates(agent).filter(({ run }) => run).length === 2);

  pause(loadAgent(agent.folder), 'a test');
  const { path } = triggerStates(agent).find(({ run }) => !run);
  const then = new Date(Date.now() - 30 * DAY).toISOString();
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), since: then, last: then }));
  context.agent({ name: agent.name, ...BRIEF, triggers: [...daily('1m'), monthly] });
  await until(() => runsOf(agent).some(({ status }) => status === 'cancelled'));
  expect(
    runsOf(agent)
      .map(({ status }) => status === 'cancelled')
      .sort(),
  ).toEqual([false, true]);

  resume(loadAgent(agent.folder));
  await until(() => runsOf(agent).some(({ source }) => source === 'every 30d'));
});

test('three days down give one late run for every: 10m, none for every: 30d, and none past catchUp', async () => {
  const triggers = [{ every: '10m', input: 'Poll.' }, { every: '30d' }, { every: '1d', catchUp: '2m' }];
  const agent = context.agent({ ...BRIEF, triggers });
  await wasDownFor(agent, 3 * DAY + 5 * MINUTE);
  await context.once(agent);
  expect(runsOf(agent)).toMatchObject([{ source: 'cli' }]);

  const seeded = triggerStates(agent);
  const server = await context.sandbox.serve(agent.folder);
  await server.said(/every 1d skipped 3 slots .* later than catchUp allows/);
  const runs = await runsWhenDone(agent, 2);
  expect(runs.slice(1)).toMatchObject([{ source: 'every 10m' }]);
  expect(context.model.requests.at(-1).input).toMatch(/^Poll\.\n\nThis run is late: .* 5 minutes .* 431 slots/);
  expect(
    triggerStates(agent)
      .flatMap(({ skipped }) => skipped.map(({ count }) => count))
      .sort(),
  ).toEqual([3, 431]);
  expect(server.stderr).not.toContain('TimeoutOverflowWarning');

  // As after a kill between storing the run and saving the state, and with the file edited meanwhile.
  await server.stop('SIGKILL');
  for (const { path, ...state } of seeded) writeFileSync(path, JSON.stringify(state));
  context.agent({
    ...BRIEF,
    name: agent.name,
    triggers: triggers.map((item) => ({ ...item, input: 'New.' })).reverse(),
  });
  await (await context.sandbox.serve(agent.folder)).said(/every 10m skipped 431 slots/);
  expect(runsOf(agent)).toHaveLength(2);
});

test('two run processes on one folder fire each slot once, also when one takes over', async () => {
  const agent = context.agent({ ...BRIEF, triggers: [{ every: '10s' }] });
  const first = await context.sandbox.serve(agent.folder);
  await context.sandbox.launch(['run', agent.folder]).said(/Standing by/);
  const { length } = await runsWhenDone(agent, 1);
  await first.stop('SIGKILL');
  const runs = await runsWhenDone(agent, length + 1);
  const since = Date.parse(triggerStates(agent)[0].since);
  const slots = runs.map(({ startedAt }) => Math.floor((Date.parse(startedAt) - since) / 10_000));
  expect(slots).toEqual(runs.map((_, index) => index + 1));
  expect(runs[0]).toMatchObject({ source: 'every 10s', input: '' });
});

test('ticks do not pile up behind a slow run, even over a restart', async () => {
  const agent = context.agent({ ...BRIEF, triggers: [{ every: '10m' }] });
  let finish;
  const slow = new Promise((resolve) => {
    finish = resolve;
  });
  context.model.script = () => slow;
  await wasDownFor(agent, 11 * MINUTE);
  await (await (await context.sandbox.serve(agent.folder)).said(/started run/)).stop();
  backdate(agent, 55 * MINUTE);
  const server = await (await context.sandbox.serve(agent.folder)).said(/every 10m is due, and waits/);
  expect(runsOf(agent)).toHaveLength(1);
  finish('Done.');
  await server.said(/skipped 4 slots .*: run \w+ had not ended/);
  expect(await runsWhenDone(agent, 2)).toHaveLength(2);
});

test('a jump of the clock, as after sleep, runs the latest slot, and a jump back repeats none', async () => {
  const agent = context.agent({ ...BRIEF, triggers: [{ every: '1h' }] });
  const offset = agent.path('offset');
  const clock = agent.path('clock.cjs');
  const setClock = (minutes) => {
    writeFileSync(`${offset}.new`, String(minutes * MINUTE));
    renameSync(`${offset}.new`, offset);
  };
  const lastSlot = () =>
    (Date.parse(triggerStates(agent)[0].last) - Date.parse(triggerStates(agent)[0].since)) / MINUTE;
  setClock(0);
  writeFileSync(
    clock,
    `const real = Date.now; Date.now = () => real() + Number(require('fs').readFileSync('${offset}'));`,
  );
  await context.sandbox.serve(agent.folder, { env: { NODE_OPTIONS: `--require ${clock}` } });
  setClock(61);
  await runsWhenDone(agent, 1);
  setClock(181);
  await runsWhenDone(agent, 2);
  setClock((Date.parse(triggerStates(agent)[0].since) - Date.now()) / MINUTE + 59.9);
  await until(() => lastSlot() === 60);
  expect(runsOf(agent)).toHaveLength(2);
});

test('a tick and a file that meet a full backlog are tried again', async () => {
  const agent = context.agent({ allow: 'Read', triggers: [{ every: '10m' }, { watch: 'in', settle: '0.1s' }] });
  await wasDownFor(agent, 11 * MINUTE);
  writeFileSync(agent.path('in/a.txt'), 'a');
  const warnings = [];
  const started = [];
  const start = async ({ source }) => {
    if (!warnings.some((warning) => warning.startsWith(source))) throw new BacklogFullError('The backlog is full.');
    return { id: String(started.push(source)), repeated: false };
  };
  const runs = { store: new RunStore(agent.path('.agentkit')), start };
  const triggers = startTriggers({
    agent: loadAgent(agent.folder),
    runs,
    log: { ...silent, warn: (line) => warnings.push(line) },
  });
  await until(() => started.length === 2).finally(triggers.stop);
  expect(started.sort()).toEqual(['every 10m', 'watch in']);
  expect(warnings).toContain('watch in is held up, and will keep trying: The backlog is full.');
});

test('the daily-report example writes its report, and may not change a note', async () => {
  const agent = context.agent({ name: 'daily-report' });
  cpSync(join(PROJECT, 'examples/daily-report'), agent.folder, { recursive: true });
  // Whatever the day and hour of this test, the latest slot is to run.
  const yaml = readFileSync(agent.path('agent.yaml'), 'utf8');
  writeFileSync(agent.path('agent.yaml'), yaml.replace('catchUp: 8h', 'catchUp: 4d').replace(/port: \d+/, 'port: 0'));
  await wasDownFor(agent, 4 * DAY);
  context.model.script = calling([
    ['Read', { file_path: agent.path('files/notes/sample.md') }],
    ['Write', { file_path: agent.path('files/reports/today.md'), content: 'The backup is slow.' }],
    ['Write', { file_path: agent.path('files/notes/new.md'), content: 'x' }],
  ]);
  await context.sandbox.serve(agent.folder);
  const [run] = await runsWhenDone(agent, 1);
  expect(run.input).toMatch(/^Write today's report\./);
  expect(JSON.parse(run.result)).toMatchObject([
    { text: expect.stringContaining('nightly backup') },
    { isError: false },
    { isError: true },
  ]);
  expect(readFileSync(agent.path('files/reports/today.md'), 'utf8')).toBe('The backup is slow.');
});
