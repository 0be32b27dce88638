import { hostname } from 'node:os';
import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import { holdOn } from '../../client/agent/holds.ts';
import { profileOf } from '../../client/agent/presence.ts';
import { readAttachment } from '../../client/cards/attachments.ts';
import { Inbox } from '../../client/cards/inbox.ts';
import { digest } from '../../client/digest.ts';
import type { RunStore } from '../../client/runs/store.ts';
import { temporalIdentity } from '../../client/temporal/key-check.ts';
import { createMask } from '../../domain/agent/mask.ts';
import type { CardSummary } from '../../domain/cards/card.ts';
import { NotFoundError } from '../../domain/errors.ts';
import { CHECK_IN_MS, type CheckInReply, checkInReply, oneLoad, REPORT_PATH } from '../../domain/report/check-in.ts';
import type { CardReport } from '../../domain/report/reported-card.ts';
import { parse } from '../../domain/validate.ts';
import { VERSION } from '../../domain/version.ts';
import type { LiveAgent } from '../live-agent.ts';
import type { Log } from '../log.ts';
import type { Backlog } from '../scheduler.ts';
import { type CardNews, CardRelay } from './card-relay.ts';
import { type Manager, post, RefusedError } from './transport.ts';
import { UnsentRuns } from './unsent-runs.ts';

const WHILE_WAITING_MS = 2000;
const PATIENCE_MS = 15_000;
const FILE_PATIENCE_MS = 5 * 60_000;
const CARD_BYTES = 600 * 1024;
const REFUSED_FOR_MS = 60 * 60_000;

export interface ReporterOptions {
  live: LiveAgent;
  store: RunStore;
  client: Client;
  backlog(): Backlog;
  page?: string;
  log: Log;
}

/** An agent's side of reporting in. Only the holder of the folder's lock may have one. */
export class Reporter {
  /** The manager's last word on itself. Undefined until it has shown that it takes more than the original's shape. */
  private heard: CheckInReply['extended'];
  private isWaiting = false;
  private last = { at: 0, said: '' };
  private askedAgain: string[] = [];
  private uploading: Promise<unknown> | undefined;
  private noFilesUntil = 0;
  private readonly refusedUntil = new Map<string, number>();
  private readonly startedAt = new Date().toISOString();
  private readonly inbox: Inbox;
  private readonly runs: UnsentRuns;
  private readonly cards: CardRelay;
  readonly manager: Manager;
  private readonly options: ReporterOptions;

  constructor(manager: Manager, options: ReporterOptions) {
    this.manager = manager;
    this.options = options;
    const { spec, stateFolder } = options.live.current;
    this.inbox = Inbox.sharedOn(options.client);
    this.runs = new UnsentRuns(options.store, join(stateFolder, 'report'));
    this.cards = new CardRelay(spec.name, this.inbox, join(stateFolder, 'report'));
  }

  get everyMs(): number {
    return this.isWaiting && !this.heard?.sameTemporal ? WHILE_WAITING_MS : CHECK_IN_MS;
  }

  get dueAt(): number {
    return this.last.at + this.everyMs;
  }

  get sameTemporal(): boolean {
    return Boolean(this.heard?.sameTemporal);
  }

  /** Where a phone can answer this agent's cards. */
  get page(): string | undefined {
    return this.heard?.page;
  }

  /** Checks in if that is due or there is news, and says whether it did. */
  async checkIn(online: boolean, signal: AbortSignal): Promise<boolean> {
    const { client, live } = this.options;
    const news = await this.cards.look();
    this.isWaiting = news.isWaiting;
    const runs = this.runs.next();
    const takesCards = this.heard !== undefined && !this.sameTemporal;
    const changed = takesCards ? news.changed : [];
    const { about, state } = this.describe(online);
    const { askedAgain } = this;
    // A card that the manager has refused is not offered again at every check-in.
    const waiting = [...news.waiting.keys()].filter((id) => Date.now() > (this.refusedUntil.get(id) ?? 0));
    const said = digest(about, state, waiting.toSorted());
    const hasNews = runs.length + changed.length + askedAgain.length > 0 || said !== this.last.said;
    if (!hasNews && Date.now() < this.dueAt) return false;

    const cards = oneLoad(await this.cards.reportsOf(changed), CARD_BYTES);
    const pending = this.heard ? [] : await this.approvalsOf(news);
    const identity = { instance: this.cards.instance, temporal: await temporalIdentity(client) };
    const extended = { ...identity, ...state, now: new Date().toISOString(), waiting, cards, askedAgain };
    const masked = createMask(live.current.secrets)({ ...about, runs, pending, extended });
    // The manager knows the agent by these, even if a secret happens to equal one.
    const body = { ...masked, agent: { ...masked.agent, name: live.current.spec.name, host: hostname() } };
    const reply = parse(checkInReply, await this.post(REPORT_PATH, body, PATIENCE_MS, signal));

    this.last = { at: Date.now(), said };
    this.heard = reply.extended;
    this.runs.acknowledge(runs);
    if (this.sameTemporal) return true;
    const sent = cards.map((report, index): [CardSummary, CardReport] => [changed[index] as CardSummary, report]);
    if (reply.extended) this.cards.acknowledge(news, sent, reply.extended.missing);
    for (const { id, error } of reply.extended?.refused ?? []) {
      this.options.log.warn(`The manager did not take card ${id}, so answer it here. ${error}`);
      this.refusedUntil.set(id, Date.now() + REFUSED_FOR_MS);
    }
    this.cards.reopen(news, reply.extended?.closed ?? []);
    await this.cards.decide(news, reply.decisions);
    this.askedAgain = await this.cards.askAgain(news, reply.extended?.askAgain ?? []);
    return true;
  }

  /** Beside the check-ins, since a large file on a slow line must not hold up a decision. What fails is tried again. */
  sendFiles(signal: AbortSignal): Promise<unknown> {
    const sendAll = async (): Promise<void> => {
      if (Date.now() < this.noFilesUntil) return;
      for (let id = this.cards.nextWithFiles; id && this.heard; id = this.cards.nextWithFiles) {
        await this.sendFilesOf(id, signal).catch((error) => {
          const isFinal = error instanceof RefusedError ? [400, 404, 413].includes(error.status) : false;
          if (!isFinal && !(error instanceof NotFoundError)) throw error;
          this.options.log.warn(`The manager will lack the attachments of card ${id}. ${error.message}`);
        });
        this.cards.filesSent(id);
      }
    };
    this.uploading ??= sendAll()
      .catch((error) => {
        if (!(error instanceof RefusedError && error.status === 429)) return;
        this.noFilesUntil = Date.now() + REFUSED_FOR_MS;
        this.options.log.warn(`Attachments will be sent again in an hour. ${error.message}`);
      })
      .finally(() => {
        this.uploading = undefined;
      });
    return this.uploading;
  }

  private async sendFilesOf(id: string, signal: AbortSignal): Promise<void> {
    const card = await this.inbox.cards.asMade(id);
    for (const index of card.attachments?.keys() ?? []) {
      const { content } = await readAttachment(this.options.client, card, index);
      const path = `${REPORT_PATH}/${this.heard?.key}/cards/${this.cards.idThere(id)}/attachments/${index}`;
      await this.post(path, content, FILE_PATIENCE_MS, signal);
    }
  }

  private describe(online: boolean): { about: { agent: object; current: object | null }; state: object } {
    const { live, store, backlog, page } = this.options;
    const { title, role, description, engine, triggers } = profileOf(live.current);
    const { working, waiting, queued } = backlog();
    const [id = ''] = working;
    const start = store.find(id)?.[0];
    const where = { pid: process.pid, version: VERSION, startedAt: this.startedAt };
    const labels = triggers.map(({ label }) => label);
    return {
      about: {
        agent: { title, description, engine, triggers: labels, chat: page ?? null, ...where },
        current: start ? { id, source: start.source, startedAt: start.t } : null,
      },
      state: { online, role, open: { working: working.length, waiting, queued }, hold: holdOn(live.current) },
    };
  }

  private async approvalsOf({ waiting }: CardNews): Promise<object[]> {
    const asking = [...waiting.values()].filter(({ status, tool }) => status === 'pending' && tool);
    const approvals = (await this.cards.reportsOf(asking)).map(({ card }) => ({
      id: card.id,
      tool: card.tool,
      input: card.call?.input,
      run: card.run,
      at: card.createdAt,
    }));
    return oneLoad(approvals, CARD_BYTES);
  }

  private async post(path: string, body: object, patienceMs: number, signal: AbortSignal): Promise<unknown> {
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), patienceMs);
    try {
      return await post(this.manager, path, body, AbortSignal.any([signal, late.signal]));
    } catch (error) {
      throw late.signal.aborted ? new Error(`No answer in ${patienceMs / 1000} s.`) : error;
    } finally {
      clearTimeout(timer);
    }
  }
}
