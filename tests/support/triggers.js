import { createHmac } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { RunStore } from '../../client/runs/store.ts';
import { until } from '../../harness/until.ts';

export const SECRET = 'a made-up secret';
/** One model call for each run. */
export const BRIEF = { loop: { plan: false, check: false }, memory: false };

/** An agent's runs, oldest first. */
export function runsOf(agent) {
  return new RunStore(agent.path('.agentkit')).list({ limit: 10_000 }).runs.reverse();
}

export function runsWhenDone(agent, count) {
  return until(() => {
    const runs = runsOf(agent);
    return runs.length >= count && runs.every(({ status }) => status === 'done') && runs;
  });
}

export function triggerStates(agent) {
  const folder = agent.path('.agentkit/triggers');
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
  return names.map((name) => ({ path: join(folder, name), ...JSON.parse(readFileSync(join(folder, name), 'utf8')) }));
}

/** Makes it look as if the agent's schedules had been started, and had last fired, that long ago. */
export function backdate(agent, ms) {
  const then = new Date(Date.now() - ms).toISOString();
  for (const { path, ...state } of triggerStates(agent)) {
    writeFileSync(path, JSON.stringify({ ...state, since: then, last: then }));
  }
}

export function signed(body, secret = SECRET) {
  return { 'x-hub-signature-256': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}` };
}

export async function deliver(url, body, headers = {}) {
  const response = await fetch(url, {
    method: 'POST',
    body,
    headers: { 'content-type': 'application/json', ...headers },
  });
  return { status: response.status, body: await response.json() };
}

/** Sends each delivery twice, kills the agent half-way, and sends again what was not acknowledged. */
export async function deliverThroughKill(context, count) {
  const agent = context.agent({ ...BRIEF, concurrency: 2, triggers: [{ webhook: '/in', secret: SECRET }] });
  let server = await context.sandbox.serve(agent.folder);
  const unsent = Array.from({ length: count * 2 }, (_, index) => Math.floor(index / 2));
  const acknowledged = new Map();
  let restart;
  const sender = async () => {
    while (unsent.length > 0) {
      const number = unsent.shift();
      const body = JSON.stringify({ number });
      const headers = { ...signed(body), 'x-github-delivery': `delivery-${number}` };
      const answer = await until(async () => {
        const { status, body: reply } = await deliver(`${server.url}/in`, body, headers).catch(() => ({}));
        return status === 200 && reply;
      }, 600_000);
      expect(answer.id).toBe(acknowledged.get(number) ?? answer.id);
      acknowledged.set(number, answer.id);
      if (restart || acknowledged.size < count / 2) continue;
      restart = server.stop('SIGKILL').then(async () => {
        server = await context.sandbox.serve(agent.folder);
      });
    }
  };
  await Promise.all(Array.from({ length: 8 }, sender));
  await restart;

  expect(readdirSync(agent.path('.agentkit/runs'))).toHaveLength(count);
  for (const [number, id] of acknowledged) {
    expect(await agent.ended(id, 600_000)).toMatchObject({ status: 'done' });
    expect(agent.log(id).filter(({ type }) => type === 'start')).toMatchObject([{ input: `{"number":${number}}` }]);
  }
  return runsOf(agent);
}
