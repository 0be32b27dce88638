import { setTimeout as sleep } from 'node:timers/promises';
import { abortable } from '../abortable.ts';
import type { Gateway, GatewayCalls } from '../gateway/gateway.ts';
import type { Engine, EngineOptions, EngineProcess, TurnHost, TurnResult } from './engine.ts';

/** An engine process together with its own way into the gateway. */
export interface Lease {
  readonly alive: boolean;
  turn(message: string, host: TurnHost & GatewayCalls, signal: AbortSignal): Promise<TurnResult>;
  stop(): Promise<void>;
}

/** An agent that runs less often than this does not miss the moment that a start takes, and forty idle engines add up. */
const SPARE_KEPT_MS = 15 * 60 * 1000;

/** A first process that hangs must not hold up the others for good. */
const SET_UP_PATIENCE_MS = 30_000;

type Wish = Pick<EngineOptions, 'resume' | 'budgetUsd'>;
type PoolOptions = Omit<EngineOptions, 'gateway' | 'hidden' | keyof Wish> & { hidden(): EngineOptions['hidden'] };

/** So that a process with many agents keeps spares only for those that worked last. */
const MOST_SPARES = 3;
/** The pools of this process that have a spare, the oldest first. */
const warm = new Set<EnginePool>();

/** Starts an agent's engine processes, and keeps one spare so that the next run does not wait for a start. */
export class EnginePool {
  private spare: (Lease & Pick<EngineOptions, 'budgetUsd' | 'hidden'>) | undefined;
  private readonly leases = new Set<Lease>();
  /** A session must not be resumed while its last process is still writing it down. */
  private readonly stopping = new Map<string, Promise<void>>();
  private retirement: NodeJS.Timeout | undefined;
  /** Two opencodes that create their database at once collide, so the first process starts alone. */
  private settingUp: Promise<void> | undefined;
  private hasStarted = false;
  private closed = false;
  private hasWorked = false;
  private readonly engine: Engine;
  private readonly gateway: Gateway;
  private readonly options: PoolOptions;

  constructor(engine: Engine, gateway: Gateway, options: PoolOptions) {
    this.engine = engine;
    this.gateway = gateway;
    this.options = options;
  }

  async take(wish: Wish, signal: AbortSignal): Promise<Lease> {
    this.hasWorked = true;
    if (wish.resume) await this.stopping.get(wish.resume);
    const { spare } = this;
    if (!spare || wish.resume || !this.spareFits(wish.budgetUsd)) {
      if (this.settingUp) await abortable(this.settingUp, signal);
      return this.start(wish);
    }
    this.spare = undefined;
    warm.delete(this);
    return spare;
  }

  /** A session that can only talk, for a second opinion. The caller stops it. */
  startWithoutTools(systemPrompt: string): {
    ask(message: string, signal: AbortSignal): Promise<TurnResult>;
    stop(): Promise<void>;
  } {
    const gateway = { urls: {}, token: '' };
    const child = this.engine.start({
      ...this.options,
      systemPrompt,
      builtIns: [],
      hidden: this.options.hidden(),
      gateway,
    });
    const ignore = async (): Promise<void> => {};
    const host: TurnHost = {
      mayChange: false,
      after: 0,
      onSignOfLife: ignore,
      onSession: ignore,
      onThought: ignore,
      onUnoffered: ignore,
      admit: async () => ({ run: false, result: { ok: false, output: 'There are no tools here.' } }),
    };
    return { ask: (message, signal) => child.turn(message, host, signal), stop: () => child.stop() };
  }

  prepareSpare(budgetUsd: number | undefined): void {
    if (this.settingUp) return void this.settingUp.then(() => this.prepareSpare(budgetUsd)).catch(() => {});
    if (this.closed || this.spareFits(budgetUsd)) return;
    this.dropSpare();
    if (warm.size >= MOST_SPARES) {
      if (!this.hasWorked) return;
      [...warm][0]?.dropSpare();
    }
    const hidden = this.options.hidden();
    this.spare = Object.assign(this.start({ budgetUsd }), { budgetUsd, hidden });
    warm.add(this);
    clearTimeout(this.retirement);
    this.retirement = setTimeout(() => this.dropSpare(), SPARE_KEPT_MS).unref();
  }

  async close(): Promise<void> {
    this.closed = true;
    warm.delete(this);
    clearTimeout(this.retirement);
    await Promise.all([...this.leases].map((lease) => lease.stop()));
  }

  /** An engine is told at its start what its searches must skip. */
  private spareFits(budgetUsd: number | undefined): boolean {
    if (!this.spare?.alive || !isCloseEnough(this.spare.budgetUsd, budgetUsd)) return false;
    const skipped = new Set(this.spare.hidden);
    return this.options.hidden().every((path) => skipped.has(path));
  }

  private dropSpare(): void {
    warm.delete(this);
    void this.spare?.stop();
    this.spare = undefined;
  }

  private start(wish: Wish): Lease {
    const pass = this.gateway.issuePass();
    let child: EngineProcess;
    try {
      child = this.engine.start({ ...this.options, ...wish, hidden: this.options.hidden(), gateway: pass.access });
    } catch (error) {
      pass.revoke();
      throw error;
    }
    if (!this.hasStarted && child.started) {
      this.settingUp = Promise.race([child.started, sleep(SET_UP_PATIENCE_MS, undefined, { ref: false })]).then(() => {
        this.settingUp = undefined;
      });
    }
    this.hasStarted = true;
    let session = wish.resume ?? '';
    const lease: Lease = {
      get alive() {
        return child.alive;
      },
      turn: (message, host, signal) => {
        const onSession = (id: string): Promise<void> => {
          session = id;
          return host.onSession(id);
        };
        return pass.serve(host, () => child.turn(message, { ...host, onSession }, signal));
      },
      stop: async () => {
        pass.revoke();
        const stopped = child.stop();
        this.stopping.set(session, stopped);
        await stopped;
        if (this.stopping.get(session) === stopped) this.stopping.delete(session);
        this.leases.delete(lease);
      },
    };
    this.leases.add(lease);
    return lease;
  }
}

/** What is left of the day's budget moves a little between a spare's start and its run. */
function isCloseEnough(has = Number.POSITIVE_INFINITY, wanted = Number.POSITIVE_INFINITY): boolean {
  return has >= wanted && has <= wanted * 1.1;
}
