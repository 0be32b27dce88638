import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { AGENTKIT } from '../harness/agent-process.ts';
import { until } from '../harness/until.ts';
import { calling, submit, useSandbox } from './support/agents.js';

const t = useSandbox();
const UNSHARE = ['unshare', '--map-current-user', '--keep-caps', '--mount'];

/** Runs the agent, and a home of its own, on a small file system that only their processes see. */
async function serveOnSmallDisk(agent) {
  const disk = join(t.sandbox.folder, 'disk');
  mkdirSync(disk);
  const mount = `mount -t tmpfs -o size=64m small ${disk} && cp -r ${agent.folder} ${disk}/agent && exec "$@"`;
  const server = await t.sandbox.serve(`${disk}/agent`, {
    command: [...UNSHARE, 'sh', '-c', mount, 'sh', process.execPath, AGENTKIT],
    env: { HOME: disk, AGENTKIT_TEMPORAL_LINGER: '0' },
  });
  const inside = (path) => `/proc/${server.child.pid}/root${disk}/${path}`;
  return {
    server,
    inside,
    fill: () => expect(() => appendFileSync(inside('filler'), Buffer.alloc(64 * 2 ** 20))).toThrow(/ENOSPC/),
    free: () => rmSync(inside('filler')),
  };
}

test('a full disk refuses new inputs by name, and accepted runs finish once there is room, with no effect repeated', async () => {
  const agent = t.agent({ desk: true, allow: ['mcp__desk__send'], memory: false, loop: { plan: false } });
  const { server, inside, fill, free } = await serveOnSmallDisk(agent);
  const runs = async () => (await server.get('/api/runs')).body;
  // Longer than the room that is left in a file's last block.
  const text = 'long '.repeat(2000);
  t.model.script = (asked) => {
    const reply = calling([['mcp__desk__send', { to: asked.input, hold: 'send' }]])(asked);
    return typeof reply === 'string' ? text : reply;
  };
  const atWork = await submit(server, 'at work');
  await submit(server, 'queued');
  await agent.reached('send');

  fill();
  const refusal = await server.post('/api/runs?wait=false', { input: 'refused' });
  agent.release('send');
  // Its step has met the full disk once the log ends in half a line.
  await until(() => !readFileSync(inside(`agent/.agentkit/runs/${atWork}.jsonl`), 'utf8').endsWith('\n'));
  await server.said(/disk: It is full.*Free some space/);
  free();

  expect(refusal).toMatchObject({ status: 507, body: { error: expect.stringMatching(/disk is full.*again/) } });
  await until(async () => {
    // The call's result may have found no room in the log, and then the owner is asked.
    for (const { id, title } of (await server.get('/api/cards?status=pending')).body.cards ?? [])
      if (title.startsWith('Outcome unknown')) await server.post(`/api/cards/${id}`, { action: 'happened' });
    return (await runs()).every(({ result }) => result !== null);
  });
  expect(await runs()).toMatchObject([
    { input: 'queued', status: 'done' },
    { input: 'at work', status: 'done' },
  ]);
  expect(agent.sent().map(({ to }) => to)).toEqual(['at work', 'queued']);
  // What was refused must not count toward limits.backlog.
  await until(() => readdirSync(inside('agent/.agentkit/open')).length === 0);
});
