import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { ToolServer } from '../activities/gateway/tool-server.ts';
import { makeCopy, takeSnapshot } from '../activities/suite/copy.ts';
import { testAgent } from '../activities/suite/test-agent.ts';
import { loadAgent } from '../client/agent/load.ts';
import { policyOf } from '../client/agent/policy.ts';
import { judge } from '../domain/policy/policy.ts';
import { writeFiles } from '../harness/environment.ts';

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'agentkit-')));
const folder = join(scratch, 'desk');
const store = { copies: join(scratch, 'copies'), snapshot: join(scratch, 'copies/snapshot') };
const copy = join(store.copies, '1');

afterEach(() => rmSync(scratch, { recursive: true, force: true }));

async function copyOf(spec, files = {}) {
  writeFiles(folder, { 'agent.yaml': stringify({ name: 'desk', goal: 'Do the job.', ...spec }), ...files });
  const original = loadAgent(folder);
  const agent = testAgent(original, { name: 'desk-test', folder: copy, testCase: {}, hidden: [] });
  const { signal } = new AbortController();
  await takeSnapshot(original, store, signal);
  await makeCopy(agent, store, signal);
  return agent;
}

test("a copy can neither read the original's sign-in links nor write its definition", async () => {
  const agent = await copyOf({ allow: ['Read(/**)', 'Edit(/**)'] }, { 'agent.log': 'link', 'agent.log.1': 'link' });
  const verdict = (kind, tool, name) =>
    judge(policyOf(agent), { kind, tool, path: join(folder, name) }, { mayChange: true }).kind;
  const reads = ['agent.log', 'agent.log.1', 'notes.md'].map((name) => verdict('read', 'Read', name));
  expect(reads).toEqual(['refuse', 'refuse', 'allow']);
  expect(['agent.yaml', 'notes.md'].map((name) => verdict('write', 'Write', name))).toEqual(['refuse', 'allow']);
  expect(existsSync(join(store.snapshot, 'agent.log.1'))).toBe(false);
});

test("a server's paths into the agent's folder lead into the copy, also after a flag or a scheme", async () => {
  const serverAt = (root) => ({
    command: 'node',
    args: [`${root}/work`, `--db=${root}/work/a.db`, '--url=https://example.com/a', '/usr/share'],
    env: { DATABASE: `sqlite:///${root}/work/a.db` },
  });
  const { spec } = await copyOf({ tools: { db: serverAt(folder) } });
  expect(spec.tools.db).toMatchObject(serverAt(copy));
});

test("a server's script is not mistaken for a file of that name in an outside workdir", async () => {
  const { spec } = await copyOf(
    { workdir: '../real', tools: { db: { command: 'node', args: ['server.js'] } } },
    { 'server.js': '', '../real/server.js': '' },
  );
  expect(spec.tools.db.args).toEqual(['server.js']);
});

test("a server's paths into an outside workdir lead to its stand-in, but for its program", async () => {
  const real = join(scratch, 'real');
  const serverAt = (root, data) => ({
    command: `${real}/bin/python`,
    args: [`${real}/server.py`, root, `--db=${root}/a.db`, data],
    env: { DATABASE: `sqlite:///${root}/a.db` },
    cwd: root,
  });
  const { spec, workdir } = await copyOf(
    { workdir: real, tools: { db: serverAt(real, 'a.db') } },
    { '../real/a.db': '' },
  );
  expect(spec.tools.db).toMatchObject(serverAt(workdir, join(copy, 'test-workdir/a.db')));
});

test('a server whose own folder has become part of the stand-in fails with that cause', async () => {
  const db = { command: 'ls', args: [join(scratch, 'real/server')] };
  const agent = await copyOf({ workdir: '../real', tools: { db } }, { '../real/server/main.py': '' });
  const server = new ToolServer('db', { spec: agent.spec.tools.db, agent });
  await expect(server.tools()).rejects.toThrow(/lead to an empty folder.*as its cwd.*"db" exited.*No such file/s);
  await server.close();
});

test.each(['work', '../real'])('a rule for a folder above the workdir %s holds in the copy too', async (workdir) => {
  const agent = await copyOf({
    workdir,
    allow: [`Edit(${scratch}/{desk,real}/**/*.md)`, `Edit(${scratch}/other/**)`],
    approve: [`Edit(${scratch}/{desk,real}/**/sent/**)`],
  });
  const verdict = (path) => judge(policyOf(agent), { kind: 'write', tool: 'Write', path }, { mayChange: true }).kind;
  expect(['a.md', 'sent/a.md', 'a.txt'].map(verdict)).toEqual(['allow', 'ask', 'refuse']);
});

test('a compiled tool that is named after its agent is copied, and an executable is not', async () => {
  const files = { 'dist/desk-server.js': '', 'dist/desk-linux-x64': '' };
  await copyOf({}, files);
  expect(Object.keys(files).map((name) => existsSync(join(copy, name)))).toEqual([true, false]);
});

test('a workdir below a folder that would be linked is still a copy', async () => {
  const { workdir } = await copyOf({ workdir: 'secrets/work' }, { 'secrets/work/a.txt': 'a' });
  expect(realpathSync(workdir)).toBe(join(copy, 'secrets/work'));
});
