import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { join } from 'node:path';
import pMap from 'p-map';
import { AlreadySettledError } from '../../client/cards/cards.ts';
import type { Inbox } from '../../client/cards/inbox.ts';
import { digest } from '../../client/digest.ts';
import { readJson, writeJson } from '../../client/os/json-file.ts';
import { writtenAnswer } from '../../domain/cards/answer.ts';
import { APPROVE, ASK_AGAIN, type Card, type CardSummary } from '../../domain/cards/card.ts';
import { CARD_LIMITS, defaultActions } from '../../domain/cards/content.ts';
import { NotFoundError, UserError } from '../../domain/errors.ts';
import { REPORT_LIMITS, type SentDecision } from '../../domain/report/check-in.ts';
import type { CardReport } from '../../domain/report/reported-card.ts';
import { parse } from '../../domain/validate.ts';

const AT_ONCE = { concurrency: 4 };
const PENDING = 'pending';
const MANAGER = 'the manager';
const LARGEST_ANSWER = 2 * CARD_LIMITS.bytes;

interface Told {
  instance: string;
  /** How each card stood when the manager last heard of it. */
  stamps: Record<string, string>;
  /** For each closed copy of a card that still waits: why its answer could not be used, or '' if it had none. */
  refusals: Record<string, string[]>;
  /** Cards whose attachments have yet to be sent. */
  withFiles: string[];
}

export interface CardNews {
  /** The cards that the manager should have open, by the ids that it knows. */
  waiting: Map<string, CardSummary>;
  /** Those that stand otherwise than it was told, the pending first. */
  changed: CardSummary[];
  all: CardSummary[];
  isWaiting: boolean;
}

/** Carries an agent's cards to the manager, and the manager's decisions to the cards. */
export class CardRelay {
  private readonly path: string;
  private readonly told: Told;
  private readonly agent: string;
  private readonly inbox: Inbox;

  constructor(agent: string, inbox: Inbox, folder: string) {
    this.agent = agent;
    this.inbox = inbox;
    this.path = join(folder, 'cards.json');
    const told = readJson<Told>(this.path);
    this.told = told ?? { instance: randomUUID(), stamps: {}, refusals: {}, withFiles: [] };
    if (!told) this.save();
  }

  get instance(): string {
    return this.told.instance;
  }

  get nextWithFiles(): string | undefined {
    return this.told.withFiles[0];
  }

  async look(): Promise<CardNews> {
    const { stamps } = this.told;
    const { cards: all } = await this.inbox.list({ agent: this.agent }, Number.POSITIVE_INFINITY);
    // A card stays on the list until its end has been told, or the manager would close it without an answer.
    const known = all.filter(({ id }) => stamps[id]?.startsWith(PENDING));
    const unknown = all.filter(({ id, status }) => status === PENDING && !stamps[id]?.startsWith(PENDING));
    const open = [...known, ...unknown].slice(0, REPORT_LIMITS.waiting);
    const settled = all.filter(({ status }) => status !== PENDING);
    return {
      waiting: new Map(open.map((card) => [this.idThere(card.id), card])),
      changed: [...new Set([...open, ...settled])].filter((card) => stampOf(card) !== stamps[card.id]),
      all,
      isWaiting: open.some(({ status }) => status === PENDING),
    };
  }

  /** The whole of each card, as its summary has it. */
  reportsOf(cards: CardSummary[]): Promise<CardReport[]> {
    const reportOf = async (summary: CardSummary): Promise<CardReport> => {
      const { id, status, settledAt, decision, description, outcome } = summary;
      // Temporal may have dropped it while the manager was away, and then the summary is all that is left.
      const stored = await this.inbox.cards.asMade(id).catch((error) => {
        if (!(error instanceof NotFoundError)) throw error;
      });
      const made: Card = stored ?? {
        ...summary,
        actions: summary.chosen ? [summary.chosen] : defaultActions(summary.type),
      };
      const refusal = this.told.refusals[id]?.at(-1);
      const revises = made.revises && this.idThere(made.revises);
      const card = { ...made, id: this.idThere(id), description, revises, remote: refusal ? { refusal } : undefined };
      if (status === PENDING) return { card };
      // A summary's decision may lack the edit and the form. A form can be more than a check-in carries.
      const full = decision && stored ? (await this.inbox.cards.settlement(id)).decision : decision;
      const isTooLarge = full && Buffer.byteLength(JSON.stringify(full)) > LARGEST_ANSWER;
      const given = isTooLarge ? { ...full, values: undefined } : full;
      const whole = given && {
        ...given,
        via: given.via.endsWith(MANAGER) ? given.via : `${given.via}, on ${hostname()}`,
      };
      return { card, settlement: { card: card.id, status, at: settledAt ?? made.createdAt, decision: whole }, outcome };
    };
    return pMap(cards.slice(0, REPORT_LIMITS.cards), reportOf, AT_ONCE);
  }

  /** The manager has taken `sent`, and has never seen `missing`. */
  acknowledge({ all, waiting }: CardNews, sent: [CardSummary, CardReport][], missing: string[]): void {
    const lacked = missing.flatMap((id) => waiting.get(id) ?? []).filter(({ id }) => this.told.stamps[id]);
    if (sent.length + lacked.length === 0) return;
    const { told } = this;
    for (const { id } of lacked) delete told.stamps[id];
    for (const [card, report] of sent) {
      if (report.card.attachments?.length && !told.stamps[card.id]) told.withFiles.push(card.id);
      told.stamps[card.id] = stampOf(card);
    }
    const kept = new Set(all.map(({ id }) => id));
    for (const byCard of [told.stamps, told.refusals])
      for (const id of Object.keys(byCard)) if (!kept.has(id)) delete byCard[id];
    this.save();
  }

  filesSent(card: string): void {
    this.told.withFiles = this.told.withFiles.filter((id) => id !== card);
    this.save();
  }

  /** Only for the cards that were reported: the manager has no say over other agents of this namespace. */
  async decide({ waiting }: CardNews, decisions: SentDecision[]): Promise<void> {
    const decideOne = async ({ id, allow, by, note, via, answer, decisionId }: SentDecision): Promise<void> => {
      const card = waiting.get(id);
      if (card?.status !== PENDING) return;
      try {
        const written = parse(writtenAnswer, answer ?? { action: allow ? APPROVE : 'deny', note: note ?? undefined });
        const sender = { by: by || 'the owner', via: via ? `${via}, on ${MANAGER}` : MANAGER, id: decisionId };
        await this.inbox.cards.answer(card.id, written, sender);
      } catch (error) {
        if (error instanceof AlreadySettledError) return;
        if (!(error instanceof UserError)) throw error;
        this.offerAgain(card.id, error.message);
      }
    };
    await pMap(decisions, decideOne, AT_ONCE);
  }

  /** The manager has closed its copies of these without hearing of their end. */
  reopen({ waiting }: CardNews, closed: string[]): void {
    for (const card of closed.map((id) => waiting.get(id))) if (card?.status === PENDING) this.offerAgain(card.id, '');
  }

  /** Gives the requests that are dealt with. One for a card that is still waiting here stands until it expires. */
  async askAgain({ all }: CardNews, ids: string[]): Promise<string[]> {
    const done: string[] = [];
    for (const id of ids) {
      const card = all.find((one) => this.idThere(one.id) === id);
      if (card?.status === PENDING) continue;
      if (card?.actions.some((action) => action.id === ASK_AGAIN))
        await this.inbox.cards.answer(card.id, { action: ASK_AGAIN }, { by: 'the owner', via: MANAGER });
      done.push(id);
    }
    return done;
  }

  idThere(id: string): string {
    const refused = this.told.refusals[id]?.length;
    return refused ? `${id}_${refused}` : id;
  }

  /** Under a new id, since a closed copy stays closed. */
  private offerAgain(id: string, refusal: string): void {
    this.told.refusals[id] = [...(this.told.refusals[id] ?? []), refusal];
    delete this.told.stamps[id];
    this.save();
  }

  private save(): void {
    writeJson(this.path, this.told);
  }
}

function stampOf({ status, outcome, description }: CardSummary): string {
  return `${status} ${status === PENDING ? digest(description).slice(0, 8) : (outcome?.status ?? '')}`;
}
