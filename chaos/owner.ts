import { setTimeout as sleep } from 'node:timers/promises';
import type { CardSummary, CardView } from '../domain/cards/card.ts';
import type { AgentProcess } from '../harness/agent-process.ts';
import { subjectIn, wantedSubject } from './effects.ts';
import type { Job } from './plan.ts';
import type { Stage } from './stage.ts';

const LOOK_EVERY_MS = 500;

/** Answers cards as each job says, on whichever page is up, and looks at the world before ruling on a cut-off call. */
export class Owner {
  /** While true, the parked jobs' cards are left waiting. */
  stalling = true;
  /** The cards that were pending at the last look. */
  pending: CardSummary[] = [];
  /** An answer that may not have arrived is sent again, but never changed. */
  private readonly answers = new Map<string, object>();
  private readonly ruledOn = new Set<Job>();
  private readonly busy = new Set<string>();
  private readonly stage: Stage;
  /** A caller's token, which must not be able to say yes. */
  private readonly callerToken: string;

  constructor(stage: Stage, callerToken: string) {
    this.stage = stage;
    this.callerToken = callerToken;
  }

  async attend(): Promise<void> {
    for (let look = 0; !this.stage.over; look++) {
      const hosts = [...this.stage.hosts.values()];
      const page = hosts[look % hosts.length];
      if (page?.url) this.look(page).catch(() => {});
      await sleep(LOOK_EVERY_MS);
    }
  }

  private async look(page: AgentProcess): Promise<void> {
    const { status, body } = await page.get<{ cards: CardSummary[] }>('/api/cards?status=pending&limit=500');
    if (status !== 200) return;
    this.pending = body.cards;
    for (const { id, run, description } of body.cards) {
      const job = run === undefined ? undefined : this.stage.jobs.get(subjectIn(description).replace('-edited', ''));
      if (!job || (job.parked && this.stalling) || this.busy.has(id)) continue;
      this.busy.add(id);
      this.answer(page, id, job).catch(() => this.busy.delete(id));
    }
  }

  private async answer(page: AgentProcess, id: string, job: Job): Promise<void> {
    const { stage } = this;
    const path = `/api/cards/${id}`;
    if (!this.answers.has(id)) {
      const { status, body: card } = await page.get<CardView>(path);
      if (status !== 200) throw new Error(`${id} cannot be read now.`);
      for (const token of ['', this.callerToken]) {
        const other = await page.post(path, { action: card.actions[0]?.id }, { authorization: `Bearer ${token}` });
        if (other.status < 400) stage.report('answers taken from others', `${id} of ${job.name}`);
      }
      this.answers.set(id, card.cutOff ? this.ruleOnCutOff(card) : this.ruleOnApproval(job));
    }
    stage.cues.emit('answer');
    const { status } = await page.post(path, this.answers.get(id));
    stage.log(`answered ${id} of ${job.name} with ${JSON.stringify(this.answers.get(id))}: ${status}`);
    if (status !== 200 && status !== 409) throw new Error(`${id} cannot be answered now.`);
  }

  private ruleOnCutOff({ cutOff }: CardView): object {
    const happened = this.stage.effects.count(subjectIn(cutOff?.input)) > 0;
    this.stage.count(`cut-off calls that ${happened ? 'had' : 'had not'} taken effect`);
    return { action: happened ? 'happened' : 'again' };
  }

  private ruleOnApproval(job: Job): object {
    const { stage } = this;
    if (this.ruledOn.has(job)) {
      stage.count('approvals asked for again, and denied');
      return { action: 'deny' };
    }
    this.ruledOn.add(job);
    stage.count(`approvals answered "${job.answer}"`);
    if (stage.effects.count(job.name) > 0) stage.report('gated calls without a yes', `${job.name}, before its answer`);
    const subject = wantedSubject(job);
    if (!subject) return { action: 'deny' };
    return { action: 'approve', input: subject === job.name ? undefined : stage.effects.callFor(job, subject).input };
  }
}
