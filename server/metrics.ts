import { setTimeout as sleep } from 'node:timers/promises';
import type { Router } from 'express';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { holdOn } from '../client/agent/holds.ts';
import type { Inbox } from '../client/cards/inbox.ts';
import { CARD_TYPES } from '../domain/cards/card.ts';
import { OUTAGE_KINDS } from '../domain/hold.ts';
import { eventsOf, type Outcome, type RunEvent, STEP_NAMES } from '../domain/run/events.ts';
import type { Resident } from '../worker/resident.ts';
import { newRoutes } from './routes.ts';

const OUTCOMES: Outcome[] = ['done', 'partial', 'failed', 'cancelled'];
const HOLDS = ['paused', 'limit', ...OUTAGE_KINDS];
const STEP_BUCKETS = [0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900, 3600];
/** Well within Prometheus's ten seconds, so that a Temporal that is away costs a scrape only its card counts. */
const CARDS_PATIENCE_MS = 3000;

/** Prometheus metrics for the agents of this process. Every series has an `agent` label. */
export class Metrics {
  private readonly registry = new Registry();
  private readonly residents = new Set<Resident>();
  private readonly runs = new Counter(this.about('runs_total', 'Runs that have ended.', 'outcome'));
  private readonly cost = new Counter(this.about('cost_usd_total', 'The cost that engines have reported for runs.'));
  private readonly tokens = new Counter(this.about('tokens_total', 'Tokens that runs have used, in and out.'));
  private readonly steps = new Histogram({
    ...this.about('step_duration_seconds', 'How long the attempt that finished a step took.', 'step'),
    buckets: STEP_BUCKETS,
  });
  private readonly openRuns = new Gauge(this.about('open_runs', 'Runs that have not ended.', 'state'));
  private readonly cards = new Gauge(this.about('pending_cards', 'Cards that wait in the Inbox.', 'type'));
  private readonly holds = new Gauge(
    this.about('on_hold', '1 while the agent takes no step for this reason.', 'reason'),
  );
  private readonly inbox: Inbox;

  constructor(inbox: Inbox) {
    this.inbox = inbox;
  }

  /** Counts the agent's work until the function returned is called. */
  add(resident: Resident): () => void {
    const { name: agent } = resident.agent.spec;
    // A series that starts at 1 would hide its first increase.
    for (const outcome of OUTCOMES) this.runs.inc({ agent, outcome }, 0);
    for (const step of STEP_NAMES) this.steps.zero({ agent, step });
    this.tokens.inc({ agent }, 0);

    const stepStarts = new Map<string, number>();
    const count = (run: string, event: RunEvent): void => {
      const usage = 'usage' in event ? event.usage : undefined;
      if (usage) this.tokens.inc({ agent }, Math.max(0, usage.tokens));
      if (typeof usage?.costUsd === 'number') this.cost.inc({ agent }, Math.max(0, usage.costUsd));
      if (event.type === 'step_started') stepStarts.set(run, Date.parse(event.t));
      const [finished] = eventsOf([event], ...STEP_NAMES);
      const start = stepStarts.get(run);
      if (finished && start) this.steps.observe({ agent, step: finished.type }, (Date.parse(event.t) - start) / 1000);
      if (event.type === 'end') this.runs.inc({ agent, outcome: event.status });
      if (finished || event.type === 'end') stepStarts.delete(run);
    };
    resident.events.on('run', count);
    this.residents.add(resident);
    return () => {
      resident.events.off('run', count);
      this.residents.delete(resident);
    };
  }

  routes(): Router {
    const routes = newRoutes('owner');
    routes.get(
      '/metrics',
      { summary: 'Read the metrics', gives: "Prometheus's text format.", mediaType: 'text/plain' },
      async ({ response }) => {
        await this.readGauges();
        response.type(this.registry.contentType).send(await this.registry.metrics());
      },
    );
    return routes.router;
  }

  private async readGauges(): Promise<void> {
    const listing = this.inbox.list({ status: 'pending' }, Number.POSITIVE_INFINITY).catch(() => undefined);
    const pending = await Promise.race([listing, sleep(CARDS_PATIENCE_MS, undefined, { ref: false })]);
    for (const gauge of [this.openRuns, this.cards, this.holds]) gauge.reset();
    for (const resident of this.residents) {
      const { name: agent } = resident.agent.spec;
      const hold = holdOn(resident.agent);
      for (const reason of HOLDS) this.holds.set({ agent, reason }, Number(hold?.kind === reason));

      const backlog = resident.backlog();
      const states = backlog && { ...backlog, working: backlog.working.length };
      for (const [state, runs] of Object.entries(states ?? {})) this.openRuns.set({ agent, state }, runs);

      const own = pending?.cards.filter((card) => card.agent === agent);
      if (!own) continue;
      for (const type of CARD_TYPES) this.cards.set({ agent, type }, own.filter((card) => card.type === type).length);
    }
  }

  private about(
    name: string,
    help: string,
    ...labels: string[]
  ): { name: string; help: string; labelNames: string[]; registers: Registry[] } {
    return { name: `agentkit_${name}`, help, labelNames: ['agent', ...labels], registers: [this.registry] };
  }
}
