import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../../harness/until.ts';
import { askingFor } from './agents.js';

const PROCESSES = 3;
const SPARES_EACH = 3;
const PATIENCE_MS = 600_000;

/** Spreads `count` agents over three `serve` processes, has each ask for a yes, and kills one process meanwhile. */
export async function expectSoundFleet(t, cluster, count) {
  const spec = { desk: true, approve: ['mcp__desk__send'], memory: false, loop: { plan: false, check: false } };
  const agents = Array.from({ length: count }, () => t.agent(spec));
  const groups = Array.from({ length: PROCESSES }, (_, host) =>
    agents.filter((_, index) => index % PROCESSES === host),
  );
  const start = async (host) => {
    const folders = groups[host].map(({ folder }) => folder);
    const process = await t.sandbox.manage(folders, { env: cluster.host(host) });
    return process.said(new RegExp(`(?: is running\\.[^]*?){${folders.length}}`));
  };
  const hosts = await Promise.all(groups.map((_, host) => start(host)));
  const [manager] = hosts;
  const ours = ({ agent, name = agent }) => agents.some((one) => one.name === name);
  const pendingCards = async (host) => {
    // Each look is two of Temporal's lists, so this is as often as a page asks.
    await sleep(200);
    // A look can time out while forty engines share a small machine with Temporal.
    return (
      await until(async () => (await host.get('/api/cards?status=pending&limit=500')).body.cards, PATIENCE_MS)
    ).filter(ours);
  };
  await until(
    async () => (await manager.get('/api/agents')).body.filter(ours).filter(({ online }) => online).length === count,
  );

  t.model.script = askingFor([['mcp__desk__send', { to: 'ada' }]]);
  const runs = new Map();
  for (const [host, group] of groups.entries()) {
    for (const agent of group)
      runs.set(agent, (await hosts[host].post(`/api/agents/${agent.name}/runs?wait=false`, { input: 'go' })).body.id);
  }
  for (const host of hosts) await until(async () => (await pendingCards(host)).length === count, PATIENCE_MS);

  await hosts[2].stop('SIGKILL');
  for (const { id } of await pendingCards(manager))
    expect((await manager.post(`/api/cards/${id}`, { action: 'approve' })).status).toBe(200);
  const expectDone = async (group) => {
    for (const agent of group) {
      expect((await agent.ended(runs.get(agent), PATIENCE_MS)).status).toBe('done');
      expect(agent.sent()).toEqual([{ to: 'ada' }]);
    }
  };
  await expectDone([...groups[0], ...groups[1]]);
  expect(groups[2].flatMap((agent) => agent.sent())).toEqual([]);

  hosts[2] = await start(2);
  await expectDone(agents);
  for (const host of hosts) {
    await until(async () => (await pendingCards(host)).length === 0);
    expect(host.stderr).not.toMatch(/Not running|error/);
  }
  await until(() => t.engines().length <= PROCESSES * SPARES_EACH);
}
