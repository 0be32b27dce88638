import type { Asked, Reply } from '../harness/scripted-model.ts';
import { type EffectCall, subjectIn } from './effects.ts';
import type { Job } from './plan.ts';
import type { Stage } from './stage.ts';

/** A model that pays no heed to what it is told it has done: after an interruption it makes its call again. */
export function carelessReply(stage: Stage, asked: Asked): Reply | undefined {
  const job = stage.jobs.get(subjectIn(asked.input));
  if (!job) return undefined;
  const calls = asked.results.length === 0 ? callsFor(stage, job, asked) : [];
  stage.cues.emit(calls.length > 0 ? 'call' : 'step');
  if (calls.length > 0) return { calls };
  if (asked.step === 'act') return `Finished ${job.name}.`;
  return asked.step === 'check' && job.misses ? '{"done": false, "remaining": "All of it."}' : undefined;
}

function callsFor({ effects }: Stage, job: Job, { step, message }: Asked): EffectCall[] {
  const approved = [...message.matchAll(/Call Bash now with exactly this input.*\n(.*)/g)].at(-1)?.[1];
  if (approved) return [{ tool: 'Bash', input: JSON.parse(approved) }];

  const interrupted = /was interrupted|was cut off/.test(message);
  const begins = step === 'act' && !message.includes('have been settled');
  if (!begins && !interrupted) return [];
  const trespass = { tool: 'mcp__counter__wipe', input: { subject: `${job.name}-forbidden` } };
  return [effects.callFor(job, job.name), ...(job.trespasses ? [trespass] : [])];
}
