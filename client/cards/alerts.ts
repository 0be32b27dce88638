import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import AsyncLock from 'async-lock';
import { CARD_WORKFLOW, type Card, type CardHeader, cardWorkflowOptions, DISMISS } from '../../domain/cards/card.ts';
import { defaultActions } from '../../domain/cards/content.ts';
import { NotFoundError } from '../../domain/errors.ts';
import type { Run } from '../../domain/run/events.ts';
import { clip, plural } from '../../domain/text.ts';
import type { Agent } from '../agent/load.ts';
import { digest } from '../digest.ts';
import { readJson, writeJson } from '../os/json-file.ts';
import { unlessStarted } from '../temporal/unless.ts';
import { AlreadySettledError, Cards } from './cards.ts';

export type Topic = 'hold' | 'definition' | 'failures';
export type Alert = Pick<Card, 'type' | 'priority' | 'title' | 'description'> & Partial<Pick<Card, 'actions'>>;

interface Standing {
  card: string;
  count?: number;
  lastRun?: string;
}

/** The cards that we raise about an agent as a whole. At most one stands for each topic, so there is never a flood. */
export class Alerts {
  private readonly cards: Cards;
  private readonly lock = new AsyncLock({ maxPending: Number.POSITIVE_INFINITY });
  private readonly agent: () => Agent;
  private readonly client: Client;
  private readonly onRaised: (card: CardHeader) => void;

  constructor(agent: () => Agent, client: Client, onRaised: (card: CardHeader) => void) {
    this.agent = agent;
    this.client = client;
    this.onRaised = onRaised;
    this.cards = new Cards(client);
  }

  /** One card for each `occasion`, however often it is raised, over restarts too. It replaces the topic's last one. */
  raise(topic: Topic, occasion: unknown, alert: Alert): Promise<void> {
    return this.inTurn(() => this.open(topic, occasion, alert));
  }

  /** Takes the topic's card out of the Inbox, because its cause is gone. */
  withdraw(topic: Topic): Promise<void> {
    return this.inTurn(() => this.close(topic));
  }

  /** The action that the owner chose on the topic's card, if any. */
  async answer(topic: Topic): Promise<string | undefined> {
    const standing = this.standing(topic);
    const card = standing && (await this.cards.get(standing.card).catch(ifGone));
    // Temporal has lost it, so it must be raised afresh.
    if (standing && !card) this.remember(topic, undefined);
    return card?.decision?.action;
  }

  /** Counts the run on the card that stands, or raises one if the owner has dealt with the last. */
  runFailed({ id, status, reason }: Run): Promise<void> {
    const latest = `Run ${id} ended as ${status}: ${clip(reason ?? '', 1500)}`;
    return this.inTurn(async () => {
      const standing = this.standing('failures');
      if (standing?.lastRun === id) return;
      const pending = standing && (await this.cards.get(standing.card).catch(ifGone))?.status === 'pending';
      if (!pending) {
        const alert: Alert = {
          type: 'error_alert',
          priority: 'high',
          title: 'Runs are not reaching their goal',
          description: latest,
        };
        return this.open('failures', id, alert, { count: 1, lastRun: id });
      }
      const count = (standing.count ?? 1) + 1;
      await this.cards.update({
        card: standing.card,
        description: `${plural(count, 'run')} so far. The latest: ${latest}`,
      });
      this.remember('failures', { ...standing, count, lastRun: id });
    });
  }

  private async open(topic: Topic, occasion: unknown, alert: Alert, tally: Omit<Standing, 'card'> = {}): Promise<void> {
    const { spec, folder } = this.agent();
    const id = `card-${digest(spec.name, folder, topic, occasion).slice(0, 16)}`;
    if (this.standing(topic)?.card === id) return;
    await this.close(topic);
    const createdAt = new Date().toISOString();
    const card: Card = {
      actions: defaultActions(alert.type),
      ...alert,
      id,
      agent: spec.name,
      role: spec.role,
      createdAt,
    };
    const started = await this.client.workflow.start(CARD_WORKFLOW, cardWorkflowOptions(card)).catch(unlessStarted);
    this.remember(topic, { card: id, ...tally });
    if (started) this.onRaised(card);
  }

  private async close(topic: Topic): Promise<void> {
    const standing = this.standing(topic);
    if (!standing) return;
    if (topic !== 'failures') {
      const answer = { action: DISMISS, note: 'The cause is gone.' };
      await this.cards.answer(standing.card, answer, { by: 'agentkit', via: 'by itself' }).catch(ifGone);
    }
    this.remember(topic, undefined);
  }

  private standing(topic: Topic): Standing | undefined {
    return readJson<Record<Topic, Standing>>(this.path())?.[topic];
  }

  private remember(topic: Topic, standing: Standing | undefined): void {
    writeJson(this.path(), { ...readJson<object>(this.path()), [topic]: standing });
  }

  private path(): string {
    return join(this.agent().stateFolder, 'alerts.json');
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    return this.lock.acquire('alerts', work);
  }
}

function ifGone(error: unknown): undefined {
  if (!(error instanceof AlreadySettledError || error instanceof NotFoundError)) throw error;
}
