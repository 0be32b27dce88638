import { randomBytes } from 'node:crypto';
import type { Client } from '@temporalio/client';
import AsyncLock from 'async-lock';
import pMap from 'p-map';
import type { Presence } from '../../domain/agent/presence.ts';
import { ConflictError, NotFoundError, UserError } from '../../domain/errors.ts';
import { type CheckIn, type CheckInReply, REPORT_LIMITS } from '../../domain/report/check-in.ts';
import { isOnline, presenceOf, type ReportingAgent, type ReportRecord } from '../../domain/report/record.ts';
import { type CardReport, parseApproval, parseCardReport } from '../../domain/report/reported-card.ts';
import { clip } from '../../domain/text.ts';
import type { Inbox } from '../cards/inbox.ts';
import { temporalIdentity } from '../temporal/key-check.ts';
import { Allowance } from './allowance.ts';
import { decisionsFor } from './decisions.ts';
import { Mirrors } from './mirrors.ts';
import { ReportRecords } from './records.ts';
import { lastDays, lastEnd, NO_RUNS, tally } from './tally.ts';

const AT_ONCE = { concurrency: 4 };
const NOTHING_TO_SAY = { sameTemporal: false, key: '', missing: [], closed: [], refused: [], askAgain: [] };

/** The manager's side of reporting in. All that it hears is in its Temporal before it replies. */
export class Reports {
  private readonly records: ReportRecords;
  private readonly allowance = new Allowance();
  private readonly turns = new AsyncLock({ maxPending: Number.POSITIVE_INFINITY });
  private readonly client: Client;
  private readonly inbox: Inbox;
  private readonly remoteUrl: () => string | undefined;

  constructor(client: Client, inbox: Inbox, remoteUrl: () => string | undefined) {
    this.client = client;
    this.inbox = inbox;
    this.remoteUrl = remoteUrl;
    this.records = new ReportRecords(client);
  }

  /** `reporter` is the name of the sender's token. */
  async hear(checkIn: CheckIn, reporter: string): Promise<CheckInReply> {
    const key = `${checkIn.agent.name}@${checkIn.agent.host}`;
    this.allowance.countCheckIn(reporter, key);
    if (checkIn.extended && checkIn.extended.temporal === (await temporalIdentity(this.client)))
      return { decisions: [], extended: { ...NOTHING_TO_SAY, sameTemporal: true } };
    return this.turns.acquire(key, () => this.take(key, checkIn, reporter));
  }

  async attach(key: string, reporter: string, file: { card: string; index: number; content: Buffer }): Promise<void> {
    const record = await this.get(key, reporter);
    this.allowance.spend(reporter, file.content.length);
    await this.mirrorsOf(record).attach(file.card, file.index, file.content);
  }

  async presences(): Promise<Presence[]> {
    return (await this.records.list()).map((record) => presenceOf({ ...record, days: lastDays(record.days) }));
  }

  async list(): Promise<ReportingAgent[]> {
    return pMap(await this.records.list(), (record) => this.entryOf(record), AT_ONCE);
  }

  /** To a `reporter`, the agents of others do not exist. */
  async get(key: string, reporter?: string): Promise<ReportRecord> {
    const { record } = (key.length <= 200 && (await this.records.read(key))) || {};
    if (record && (reporter ?? record.reporter) === record.reporter) return record;
    throw new NotFoundError(`No agent has reported as ${JSON.stringify(clip(key, 200))}. Its key is <name>@<host>.`);
  }

  async entryOf(record: ReportRecord): Promise<ReportingAgent> {
    const { key, reporter, agent, lastSeen, current, runs, totals, prefix } = record;
    const online = isOnline(record);
    const filter = { status: 'pending', type: 'approval_needed', agent: key } as const;
    const { cards } = online ? await this.inbox.list(filter, REPORT_LIMITS.cards) : { cards: [] };
    const made = await pMap(cards, ({ id }) => this.inbox.cards.asMade(id), AT_ONCE);
    const pending = made.flatMap(({ id, tool, call, createdAt }) =>
      tool ? { id: id.slice(prefix.length), tool, input: call?.input, at: createdAt, card: id } : [],
    );
    return { ...agent, key, reporter, lastSeen, online, current: online ? current : null, pending, runs, totals };
  }

  /** Its open cards are closed here. They come back with the agent, if it checks in again. */
  forget(key: string): Promise<void> {
    return this.turns.acquire(key, async () => {
      const record = await this.get(key);
      await this.closeCards(record, record.waiting);
      await this.records.remove(key);
    });
  }

  private async take(key: string, checkIn: CheckIn, reporter: string): Promise<CheckInReply> {
    const { agent, current, extended } = checkIn;
    const stored = await this.records.read(key);
    const before = await this.admit(key, reporter, checkIn, stored?.record);
    const state = extended && {
      instance: extended.instance,
      online: extended.online,
      role: extended.role,
      open: extended.open,
      hold: extended.hold,
    };
    const mirrors = this.mirrorsOf({ ...before, agent, state });
    const { reports, refused } = readCards(checkIn);
    const waiting = new Set(extended?.waiting);
    for (const { card, settlement } of reports) waiting[settlement ? 'delete' : 'add'](card.id);

    const named = new Set([...waiting, ...reports.map(({ card }) => card.id)]);
    await this.closeCards(
      before,
      before.waiting.filter((id) => !named.has(id)),
    );
    // A program may number its approvals afresh after a restart, and a yes to the old call must not let the new one run.
    for (const report of extended ? [] : reports)
      if (await mirrors.reusesId(report)) await this.closeCards(before, [report.card.id]);
    const { decisions, missing, closed } = await decisionsFor([...waiting], mirrors);
    const sent = [...waiting].filter((id) => before.sent.includes(id) || decisions.some((one) => one.id === id));
    const lastSeen = new Date().toISOString();
    const heard = { agent, current, state, lastSeen, waiting: [...named], sent, ...tally(before, checkIn.runs) };
    // Before the cards, so that no crash leaves one open that the record does not know.
    await this.records.save({ ...before, ...heard }, stored);

    const skewMs = extended ? Date.now() - Date.parse(extended.now) : 0;
    const takeOne = async (report: CardReport): Promise<void> => {
      try {
        this.allowance.spend(reporter, JSON.stringify(report).length);
      } catch (error) {
        return void refused.push({ id: report.card.id, error: (error as Error).message });
      }
      await mirrors.take(report, skewMs);
    };
    // The original's shape repeats every approval in every check-in.
    await pMap(extended ? reports : reports.filter(({ card }) => missing.includes(card.id)), takeOne, AT_ONCE);
    if (!extended) return { decisions };

    const askAgain = (await mirrors.toAskAgain(extended.askedAgain)).slice(0, REPORT_LIMITS.cards);
    const url = this.remoteUrl();
    const page = url && `${url}/from/${before.prefix}`;
    const unseen = missing.filter((id) => !reports.some(({ card }) => card.id === id));
    return { decisions, extended: { sameTemporal: false, key, page, missing: unseen, closed, refused, askAgain } };
  }

  /** The record to add to, if this sender may speak for the key. */
  private async admit(key: string, reporter: string, checkIn: CheckIn, known?: ReportRecord): Promise<ReportRecord> {
    if (known && known.reporter !== reporter) {
      throw new ConflictError(
        `${key} reports with another token. Use that one, or have the owner forget ${key} on the manager's Agents page.`,
      );
    }
    if (known && known.state?.instance === checkIn.extended?.instance) return known;
    if (known && isOnline(known))
      throw new ConflictError(`Another folder is reporting as ${key}. Stop it, or rename one of the two.`);
    if (known) return checkIn.extended ? { ...known, countedUntil: lastEnd(known, checkIn.extended.now) } : known;
    const others = (await this.records.list()).filter((record) => record.reporter === reporter);
    if (others.length >= REPORT_LIMITS.agentsPerToken) {
      throw new ConflictError(
        `A token may report ${REPORT_LIMITS.agentsPerToken} agents. Use another, or have the owner forget some.`,
      );
    }
    const prefix = `r${randomBytes(6).toString('hex')}-`;
    const blank = { current: null, lastSeen: '', waiting: [], sent: [] };
    return { key, reporter, prefix, agent: checkIn.agent, ...blank, ...NO_RUNS };
  }

  private async closeCards(record: ReportRecord, ids: string[]): Promise<void> {
    const mirrors = this.mirrorsOf(record);
    await pMap(ids, (id) => mirrors.close(id, { wasSent: record.sent.includes(id) }), AT_ONCE);
  }

  private mirrorsOf(record: ReportRecord): Mirrors {
    return new Mirrors(record, this.client, this.inbox);
  }
}

function readCards({ extended, pending }: CheckIn): {
  reports: CardReport[];
  refused: { id: string; error: string }[];
} {
  const reports: CardReport[] = [];
  const refused: { id: string; error: string }[] = [];
  for (const sent of extended?.cards ?? pending.slice(0, REPORT_LIMITS.cards)) {
    try {
      reports.push(extended ? parseCardReport(sent) : parseApproval(sent));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const { id } = Object(Object(sent).card);
      refused.push({ id: typeof id === 'string' ? clip(id, 100) : '', error: clip(error.message, 500) });
    }
  }
  return { reports, refused };
}
