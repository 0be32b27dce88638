import { until } from '../../harness/until.ts';
import { NEVER, pending, submit } from './agents.js';

const apiError = (status, type, message, headers) => ({ status, error: { type, message }, headers });

/** How the model fails, the kind that it must be taken for, and the card that must say so at once, if any. */
export const OUTAGES = {
  401: {
    reply: () => apiError(401, 'authentication_error', 'invalid x-api-key'),
    kind: 'sign-in',
    card: /claude auth login/,
  },
  429: { reply: () => apiError(429, 'rate_limit_error', 'slow down'), kind: 'overloaded' },
  529: { reply: () => apiError(529, 'overloaded_error', 'Overloaded'), kind: 'overloaded' },
  'no credit': {
    reply: () => apiError(400, 'invalid_request_error', 'Your credit balance is too low to access the API.'),
    kind: 'credit',
    card: /Add credit/,
  },
  hang: { reply: () => NEVER, kind: 'hung' },
};

function usageLimit(resetsAtSeconds) {
  const headers = {
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-reset': String(resetsAtSeconds),
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
  };
  return apiError(429, 'rate_limit_error', 'limit reached', headers);
}

async function queueBehindOutage(t, count, reply, env) {
  const agent = t.agent({
    memory: false,
    loop: { plan: false, check: false },
    limits: { stepIdle: reply === OUTAGES.hang.reply ? '6s' : '1m' },
  });
  const server = await t.sandbox.serve(agent.folder, { env: { CLAUDE_CODE_MAX_RETRIES: '0', ...env } });
  t.model.script = reply;
  const ids = [];
  for (let index = 0; index < count; index++) ids.push(await submit(server, `input ${index}`));
  return { agent, server, ids };
}

async function expectAllFinish(t, { agent, server, ids }) {
  t.model.script = () => undefined;
  for (const id of ids) expect((await agent.ended(id, 120_000)).status).toBe('done');
  await pending(server, agent, 0);
}

/** Only the first run meets the outage. The rest wait behind it, behind at most one card, and all finish after it. */
export async function expectOutageSatOut(t, name, count) {
  const { reply, kind, card } = OUTAGES[name];
  const queue = await queueBehindOutage(t, count, reply);
  const { agent, server, ids } = queue;
  await until(() => t.steps().includes('probe'));

  expect(ids.flatMap((id) => agent.log(id).filter(({ type }) => type === 'error' || type === 'end'))).toMatchObject([
    { type: 'error', kind },
  ]);
  const cards = await pending(server, agent, card ? 1 : 0);
  if (card)
    expect(cards).toMatchObject([
      { type: 'manual_task', priority: 'urgent', description: expect.stringMatching(card) },
    ]);
  await expectAllFinish(t, queue);
}

export async function expectUsageLimitSatOut(t, count) {
  let resetsAt;
  const refusedAt = [];
  const limited = () => {
    refusedAt.push(Date.now());
    resetsAt ??= Math.ceil(Date.now() / 1000) + 6;
    return usageLimit(resetsAt);
  };
  const queue = await queueBehindOutage(t, count, limited, t.signedIn());
  expect(await pending(queue.server, queue.agent, 1)).toMatchObject([
    { title: 'Waiting for the usage limit to reset' },
  ]);
  expect(refusedAt.filter((at) => at < resetsAt * 1000)).toHaveLength(1);
  let nextRequestAt;
  t.model.script = () => {
    nextRequestAt ??= Date.now();
  };
  await until(() => nextRequestAt);
  expect(nextRequestAt).toBeGreaterThanOrEqual(resetsAt * 1000);
  await expectAllFinish(t, queue);
}
