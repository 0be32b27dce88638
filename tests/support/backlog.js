import { until } from '../../harness/until.ts';
import { submit } from './agents.js';

/** Submits `count` runs at once, kills the worker half way, and checks how they were worked through. */
export async function expectOrderlyBacklog(t, count, concurrency) {
  const agent = t.agent({ concurrency, memory: false, loop: { plan: false } });
  const server = await t.sandbox.serve(agent.folder);
  const ids = await Promise.all(Array.from({ length: count }, (_, index) => submit(server, `input ${index}`)));
  await until(() => t.steps().length >= count, 600_000);
  await server.stop('SIGKILL');
  const next = await t.sandbox.serve(agent.folder);
  for (const id of ids) expect((await agent.ended(id, 600_000)).status).toBe('done');

  const oldestFirst = (await next.get(`/api/runs?limit=${count}`)).body.reverse().map(({ id }) => agent.log(id));
  const spans = oldestFirst.map((log) => ({
    from: log.find(({ type }) => type === 'step_started').t,
    to: log.at(-1).t,
  }));
  expect(spans).toHaveLength(count);
  const atOnce = spans.map(({ from }) => spans.filter((other) => other.from <= from && from < other.to).length);
  expect(Math.max(...atOnce)).toBe(concurrency);
  // Oldest first: when a run begins, every older run has ended, but for those that hold the other slots.
  const olderStillOpen = spans.map(({ from }, index) => spans.slice(0, index).filter(({ to }) => to > from).length);
  expect(Math.max(...olderStillOpen)).toBeLessThan(concurrency);
}
