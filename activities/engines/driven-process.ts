import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type GuardedProcess, spawnGuarded } from '../../client/os/guarded-process.ts';
import { messageOf } from '../../domain/errors.ts';
import type { EngineFailure, EngineOptions, EngineProcess, TurnHost, TurnResult } from './engine.ts';
import { EngineError, INTERRUPTED } from './failure.ts';
import { Progress } from './progress.ts';
import { ENGINE_ID_VARIABLE, endStrays } from './strays.ts';

const INTERRUPT_GRACE_MS = 1000;
const LAST_WORDS_MS = 3000;

export interface Launch {
  /** The engine's name in messages. */
  title: string;
  command: [string, ...string[]];
  env: Record<string, string>;
  /** Greets the process, and starts or resumes the session. */
  connect(child: GuardedProcess): Promise<Driver>;
}

/** One session, spoken to in the engine's protocol. A failure that it can name is thrown as an EngineError. */
export interface Driver {
  readonly session: string;
  turn(message: string, progress: Progress): Promise<void>;
  interrupt(): Promise<unknown>;
}

/** The life of an engine's process, whichever protocol it speaks on its standard streams. */
export class DrivenProcess implements EngineProcess {
  alive = true;
  readonly started: Promise<unknown>;
  private working = false;
  private readonly title: string;
  private readonly child: GuardedProcess;
  private readonly gone: Promise<EngineFailure>;
  private readonly driver: Promise<Driver>;

  constructor({ agent, holding }: EngineOptions, { title, command: [program, ...args], env, connect }: Launch) {
    const id = randomUUID();
    this.title = title;
    this.child = spawnGuarded(program, args, {
      cwd: agent.workdir,
      env: { ...env, [ENGINE_ID_VARIABLE]: id },
      holding,
    });
    this.gone = this.child.exited.then(async (how) => {
      this.alive = false;
      if (this.working) await endStrays(id);
      return { kind: 'crashed', message: `${title} ${how}` };
    });
    this.driver = connect(this.child);
    const greeted = this.driver.catch(() => {
      this.alive = false;
    });
    this.started = Promise.race([greeted, this.gone]);
  }

  async turn(message: string, host: TurnHost, signal: AbortSignal): Promise<TurnResult> {
    const progress = new Progress(host);
    this.working = true;
    let grace: NodeJS.Timeout | undefined;
    // Asked first and killed second, so that it can write its session down.
    const interrupt = (): void => {
      this.driver.then((driver) => driver.interrupt()).catch(() => {});
      grace = setTimeout(() => this.child.stop(), INTERRUPT_GRACE_MS);
    };
    signal.addEventListener('abort', interrupt);
    const talk = this.talk(message, progress, signal).catch((error) => this.explain(error));
    const failure = (await Promise.race([talk, this.gone])) ?? undefined;
    signal.removeEventListener('abort', interrupt);
    clearTimeout(grace);
    this.working = false;
    return { text: progress.text, usage: progress.usage, failure: signal.aborted ? INTERRUPTED : failure };
  }

  async stop(): Promise<void> {
    await this.child.stop();
    await this.gone;
  }

  private async talk(message: string, progress: Progress, signal: AbortSignal): Promise<void> {
    const driver = await this.driver;
    await progress.host.onSession(driver.session);
    if (signal.aborted) return;
    await driver.turn(message, progress);
    await progress.finish();
  }

  private async explain(error: unknown): Promise<EngineFailure> {
    const message = `${this.title}: ${messageOf(error)}`;
    if (error instanceof EngineError) return { kind: error.kind, message, until: error.until };
    // A broken connection says less than the exit that follows it.
    const exited = await Promise.race([this.child.exited, sleep(LAST_WORDS_MS)]);
    return exited ? this.gone : { kind: 'crashed', message };
  }
}
