import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readLines } from '../client/os/json-lines.ts';
import type { CardSummary } from '../domain/cards/card.ts';
import { eventsOf, type RunEvent } from '../domain/run/events.ts';
import { subjectIn, wantedSubject } from './effects.ts';
import type { AgentName, Job } from './plan.ts';
import type { Stage } from './stage.ts';

/** What docs/runs.md says that kills may do to a run. */
const EXCUSED = /step failed 3 times.*SIGKILL/s;

export function logOf(stage: Stage, job: Job): RunEvent[] {
  const id = stage.accepted.get(job);
  return id === undefined ? [] : readLines<RunEvent>(join(logsOf(stage, job.agent), `${id}.jsonl`)).records;
}

/** Holds the effects and the run logs against what was asked for, and what the owner said. */
export function audit(stage: Stage, pending: CardSummary[]): void {
  for (const job of stage.jobs.values()) {
    auditEffects(stage, job);
    auditOutcome(stage, job, pending);
  }
  const acknowledged = new Set([...stage.accepted.values()].map((id) => `${id}.jsonl`));
  for (const name of stage.agents.flatMap((agent) => readdirSync(logsOf(stage, agent))))
    if (!acknowledged.has(name)) stage.report('runs that nobody asked for', name);
  for (const { id, run } of pending) if (run) stage.report('cards that outlived their runs', `${id} of run ${run}`);
}

function auditEffects(stage: Stage, job: Job): void {
  const { name } = job;
  for (const subject of [name, `${name}-edited`, `${name}-forbidden`]) {
    const count = stage.effects.count(subject);
    if (count > 1) stage.report('repeated effects', `${subject}, ${count} times, in run ${stage.accepted.get(job)}`);
    if (count === 0 || subject === wantedSubject(job)) continue;
    stage.report(subject.endsWith('forbidden') ? 'calls that no rule allows' : 'gated calls without a yes', subject);
  }
}

function auditOutcome(stage: Stage, job: Job, pending: CardSummary[]): void {
  const log = logOf(stage, job);
  const about = `${job.name}, run ${stage.accepted.get(job)} of ${job.agent}`;
  const [end, secondEnd] = eventsOf(log, 'end');
  if (!end || subjectIn(eventsOf(log, 'start')[0]?.input) !== job.name) {
    stage.report('lost inputs', about);
    return;
  }
  if (secondEnd) stage.report('runs that ended twice', about);
  stage.count(`runs on ${job.agent}`);
  stage.count(`runs that ended as ${end.status}`);
  for (const _replay of eventsOf(log, 'call_replayed')) stage.count('repeated calls that the ledger answered');

  const wanted = wantedSubject(job);
  const reached = !job.misses && (!wanted || stage.effects.count(wanted) > 0) && end.result.includes(job.name);
  if (end.status === 'done') {
    if (!reached) stage.report('silent failures', `${about} reads as done`);
    return;
  }
  if (!pending.some(({ agent, type }) => agent === job.agent && type === 'error_alert'))
    stage.report('silent failures', `${about} is ${end.status}, and no card says so`);
  if (!(job.misses && end.status === 'partial') && !EXCUSED.test(end.reason ?? ''))
    stage.report('runs that failed for no good reason', `${about}: ${end.reason}`);
}

function logsOf({ sandbox }: Stage, agent: AgentName): string {
  return join(sandbox.folder, agent, '.agentkit/runs');
}
