import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Sandbox } from '../harness/sandbox.ts';
import { type Figure, median, timed, under } from './figure.ts';
import { NotesAgent } from './notes-agent.ts';
import { scaled } from './scale.ts';

const SECRET = 'a made-up secret';
const WARM_UPS = 5;
const GAP_MS = 50;

/** From a signed delivery to its acknowledgement. They come faster than runs end, so the agent is at work throughout. */
export async function webhooks(sandbox: Sandbox): Promise<Figure[]> {
  const agent = new NotesAgent(sandbox, { triggers: [{ webhook: '/in', secret: SECRET }] });
  const server = await sandbox.serve(agent.folder);
  const samples: number[] = [];
  const count = WARM_UPS + scaled(100);
  for (let number = 0; number < count; number++) {
    const body = JSON.stringify({ number, text: 'A line of the ticket. '.repeat(200) });
    const headers = {
      'x-hub-signature-256': `sha256=${createHmac('sha256', SECRET).update(body).digest('hex')}`,
      'x-github-delivery': `delivery-${number}`,
    };
    let id = '';
    samples.push(await timed(async () => ({ id } = (await server.post<{ id: string }>('/in', body, headers)).body)));
    assert.equal(agent.store.get(id)[0].input, body, 'The delivery was acknowledged before it was stored');
    await sleep(GAP_MS);
  }
  await agent.allEnded();
  assert.equal(new Set(agent.notes()).size, count, 'Not one run a delivery');
  return [under('Acknowledging a webhook, ms', median(samples.slice(WARM_UPS)), 25, 1)];
}
