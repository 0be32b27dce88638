import { setTimeout as sleep } from 'node:timers/promises';
import type { Job } from './plan.ts';
import { type Stage, WEBHOOK } from './stage.ts';

const RETRY_MS = 100;

/** Sends the job under one key until it is acknowledged, and never after, as a webhook's sender does. */
export async function deliver(stage: Stage, job: Job): Promise<void> {
  const { name, conversation } = job;
  const [path, body] = conversation ? ['/api/chat?wait=false', { message: name, conversation }] : [WEBHOOK, { name }];
  while (!stage.over) {
    const { host, url } = stage.door(job.agent);
    if (url) {
      stage.cues.emit('input');
      const answer = await host
        .post<{ id?: string }>(new URL(path, url).href, body, { 'idempotency-key': name })
        .catch(() => undefined);
      if (answer?.body.id) return void stage.accepted.set(job, answer.body.id);
    }
    await sleep(RETRY_MS);
  }
}
