import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { RunStore } from '../../client/runs/store.ts';
import { AgentProcess } from '../../harness/agent-process.ts';
import { freePort } from '../../harness/free-port.ts';
import { until } from '../../harness/until.ts';
import { useSandbox } from './agents.js';

/** A sandbox with a manager that outlives each test, and has remote access on a loopback port that stays the same. */
export function useManager() {
  // Before the sandbox's own, which would find the manager restarting its Temporal.
  afterAll(() => t.manager?.stop('SIGKILL'));
  const t = useSandbox();
  let port;
  t.startManager = async () => {
    port ??= await freePort();
    const args = ['serve', '--port=0', '--remote', '--remote-host=127.0.0.1', `--remote-port=${port}`];
    t.manager = new AgentProcess(args, t.sandbox.env);
    await t.manager.said(/sign in: /);
  };
  beforeAll(() => t.startManager());

  /** What "Connect one from elsewhere" shows. */
  t.variables = async () => {
    const { remote, token, cert } = (await t.manager.get('/api/agentkit/connect')).body;
    return { AGENTKIT_REPORT_URL: remote[0], AGENTKIT_REPORT_TOKEN: token, AGENTKIT_REPORT_CERT: cert };
  };
  t.reporting = async (name) => (await t.manager.get('/api/agentkit/agents')).body.find((one) => one.name === name);
  t.card = async ({ id }) => (await t.manager.get(`/api/cards/${id}`)).body;
  t.cardOnce = (card, holds) => eventually(() => t.card(card).then((now) => holds(now) && now));
  return t;
}

/** `until`, for a wait of seconds in which each look costs Temporal several calls. */
export function eventually(probe) {
  return until(async () => (await probe()) || sleep(200), 60_000);
}

/** A request to a loopback server whose certificate is self-signed. */
export function overHttps(url, { body, ...options } = {}) {
  return new Promise((resolve, reject) => {
    request(url, { rejectUnauthorized: false, agent: false, ...options }, async (response) => {
      const { fingerprint256 } = response.socket.getPeerCertificate();
      resolve({ status: response.statusCode, headers: response.headers, fingerprint256, body: await text(response) });
    })
      .on('error', reject)
      .end(body);
  });
}

/** Leaves the logs of runs that have ended, as another process of the agent would. */
export async function logEndedRuns(agent, count) {
  const store = new RunStore(agent.path('.agentkit'));
  for (let number = 0; number < count; number++) {
    const run = { id: `earlier-${number}`, source: 'cli', conversation: null };
    await store.accept(run.id, { input: 'x', source: 'cli', conversation: null });
    const end = { ...run, status: number % 10 ? 'done' : 'failed', result: 'x'.repeat(3000), costUsd: 0.01, ms: 5 };
    await store.append(run.id, { t: new Date().toISOString(), type: 'end', ...end }, { durable: false });
  }
}
