import { appendFileSync, cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PROJECT } from '../harness/environment.ts';
import { until } from '../harness/until.ts';
import { calling, useSandbox } from './support/agents.js';
import { BRIEF, runsOf, runsWhenDone, triggerStates } from './support/triggers.js';

const context = useSandbox();

function watching({ trigger, ...spec } = {}, files = {}) {
  const triggers = [{ watch: 'work/in', settle: '0.3s', ...trigger }];
  const agent = context.agent({ ...BRIEF, allow: 'Read', triggers, ...spec }, files);
  const inbox = (name = '') => agent.path('work/in', name);
  const drop = (name, text = name) => {
    mkdirSync(dirname(inbox(name)), { recursive: true });
    writeFileSync(inbox(name), text);
  };
  const started = () => runsOf(agent).map(({ input }) => input.split('\n')[0].replace(`${inbox()}/`, ''));
  /** Files are taken oldest first, so once a last one has its run, all before it have been judged. */
  const startedSoFar = async () => {
    const marker = `marker-${runsOf(agent).length}`;
    drop(marker);
    await until(() => started().includes(`New file: ${marker}`));
    return started().filter((line) => !line.includes('marker-'));
  };
  return { agent, inbox, drop, startedSoFar };
}

test('new and changed files start one run each, also those that came while the agent was down', async () => {
  const { agent, inbox, drop, startedSoFar } = watching(
    { trigger: { ignore: '*.log' } },
    { 'work/in/old.txt': 'old', 'work/in/gone.txt': '' },
  );
  const server = await context.sandbox.serve(agent.folder);
  for (const name of ['.a.swp', 'a.txt~', 'a.part', 'a.log', '.agentkit/x', 'deep/er/ä b.txt']) drop(name);
  rmSync(inbox('gone.txt'));
  expect(await startedSoFar()).toEqual(['New file: deep/er/ä b.txt']);

  await server.stop('SIGKILL');
  drop('old.txt', 'changed');
  drop('down.txt');
  await context.sandbox.serve(agent.folder);
  expect((await startedSoFar()).slice(1).sort()).toEqual(['Changed file: old.txt', 'New file: down.txt']);
  await until(() => !triggerStates(agent)[0].files.some(([name]) => name === 'gone.txt'));

  rmSync(inbox(), { recursive: true });
  await until(() => triggerStates(agent)[0].files.length === 0);
  drop('down.txt');
  expect((await startedSoFar()).slice(3)).toEqual(['New file: down.txt']);
});

test('a file that is written slowly starts one run, when it is complete', async () => {
  const { agent, inbox, startedSoFar } = watching({ trigger: { settle: undefined } });
  await context.sandbox.serve(agent.folder);
  for (let part = 0; part < 10; part++) {
    appendFileSync(inbox('slow.txt'), 'more\n');
    await sleep(300);
  }
  expect(runsOf(agent)).toEqual([]);
  expect(await startedSoFar()).toEqual(['New file: slow.txt']);
});

test("the agent's own writes start nothing, and a file dropped during its calls is not lost", async () => {
  const { agent, inbox, drop, startedSoFar } = watching(
    { desk: true, allow: ['Read', 'Edit', 'Bash', 'mcp__desk__send'] },
    { 'work/in/old.csv': 'old' },
  );
  const work = calling([
    ['Write', { file_path: inbox('written.txt'), content: 'one' }],
    ['Edit', { file_path: 'in/written.txt', old_string: 'one', new_string: 'three' }],
    ['Bash', { command: 'echo hi > in/shell.txt && mkdir in/done && mv in/*.csv in/done/' }],
    ['mcp__desk__send', { to: inbox('tool.txt'), hold: 'busy' }],
  ]);
  context.model.script = (asked) => (asked.input.includes('job.txt') ? work(asked) : undefined);
  await context.sandbox.serve(agent.folder);
  drop('job.txt');
  await agent.reached('busy');
  drop('tool.txt');
  drop('person.txt');
  agent.release('busy');
  const [job, person] = await runsWhenDone(agent, 2);
  expect(JSON.parse(job.result).map(({ isError }) => isError)).toEqual([false, false, false, false]);
  expect(person.input).toContain('If it is your own output');
  drop('written.txt', 'edited by a person');
  expect(await startedSoFar()).toEqual(['New file: job.txt', 'New file: person.txt', 'Changed file: written.txt']);
});

test('what a --once run wrote while nothing watched starts nothing later', async () => {
  const { agent, inbox, startedSoFar } = watching({ allow: ['Read', 'Edit'] });
  await (await context.sandbox.serve(agent.folder)).stop();
  context.model.script = calling([['Write', { file_path: inbox('own.txt'), content: 'own' }]]);
  await context.once(agent, 'go');
  context.model.script = () => undefined;
  await context.sandbox.serve(agent.folder);
  expect(await startedSoFar()).toEqual(['go']);
  expect(readFileSync(inbox('own.txt'), 'utf8')).toBe('own');
});

test('a script that rewrites a file on every run does not start the agent for ever', async () => {
  const { agent, drop } = watching({ allow: ['Read', 'Bash'] }, { 'work/job.sh': 'date >> in/history' });
  context.model.script = calling([['Bash', { command: 'sh job.sh' }]]);
  const server = await context.sandbox.serve(agent.folder);
  drop('job.txt');
  await server.said(/takes history for the agent's own work/);
  expect(runsOf(agent)).toHaveLength(4);
});

test('check says which rule lets the agent read a watched folder', async () => {
  const check = async (allow) =>
    (await context.sandbox.cli(['check', context.agent({ allow, triggers: [{ watch: '~/in' }] }).folder])).stderr;
  expect(await check([])).toContain('Add "Read(~/in/**)" to allow.');
  expect(await check(['Read(~/in/**)'])).toBe('');
});

test('the inbox-folder example reads a dropped file and writes its summary, and may not change the file', async () => {
  const agent = context.agent({ name: 'inbox-folder' });
  cpSync(join(PROJECT, 'examples/inbox-folder'), agent.folder, { recursive: true });
  const file = agent.path('inbox/lease.txt');
  context.model.script = calling([
    ['Read', { file_path: file }],
    ['Write', { file_path: agent.path('work/summaries/lease.txt.md'), content: 'A lease.' }],
    ['Write', { file_path: file, content: 'x' }],
  ]);
  await context.sandbox.launch(['run', agent.folder, '--port', '0']).said(/ is running\./);
  writeFileSync(file, 'The rent is due on the first.');
  const [run] = await runsWhenDone(agent, 1);
  expect(run.input).toBe(`Summarise this file.\n\nNew file: ${file}`);
  expect(JSON.parse(run.result)).toMatchObject([
    { text: expect.stringContaining('rent is due') },
    { isError: false },
    { isError: true },
  ]);
  expect(readFileSync(agent.path('work/summaries/lease.txt.md'), 'utf8')).toBe('A lease.');
});
