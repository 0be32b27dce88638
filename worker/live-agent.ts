import { statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { refuseUnseen, UnseenError } from '../activities/builder/review.ts';
import { engineFor } from '../activities/engines/index.ts';
import { type Agent, loadAgent, requireVariables } from '../client/agent/load.ts';
import { messageOf, UserError } from '../domain/errors.ts';
import type { Log } from './log.ts';

/** Fails before anything is started or accepted, if the agent could not run. */
export function loadRunnable(reference: string): Agent {
  const agent = loadAgent(reference);
  requireVariables(agent);
  engineFor(agent);
  refuseUnseen(agent);
  return agent;
}

/** An agent's definition as it was last saved in good order. */
export class LiveAgent {
  /** What is wrong with the files as they are saved now. */
  problem: { message: string; since: number; unseen: boolean } | undefined;
  private seen = '';
  /** The mend for a file that does not load may be a new file, which is in no list yet. */
  private unreadable = false;
  private readonly listeners: ((agent: Agent) => void | Promise<void>)[] = [];
  private refreshing = Promise.resolve();
  public current: Agent;
  private readonly log: Log;

  constructor(current: Agent, log: Log) {
    this.current = current;
    this.log = log;
  }

  onChange(listener: (agent: Agent) => void | Promise<void>): void {
    this.listeners.push(listener);
  }

  /** Resolves once what is saved is in force, or has been found broken. Costs a few `stat` calls if nothing changed. */
  refresh(): Promise<void> {
    this.refreshing = this.refreshing.then(() => this.reload());
    return this.refreshing;
  }

  private async apply(agent: Agent): Promise<void> {
    this.current = agent;
    for (const listener of this.listeners) await listener(agent);
  }

  private async reload(): Promise<void> {
    const before = this.current;
    // A test is of the definition as it was when its suite began.
    if (before.underTest) return;
    try {
      const stamps = before.definitionFiles.map((path) => statSync(path, { throwIfNoEntry: false })?.ctimeMs).join();
      if (stamps === this.seen && !this.unreadable) return;
      this.seen = stamps;
      this.unreadable = true;
      const saved = loadRunnable(before.file);
      this.unreadable = false;
      if (saved.spec.name !== before.spec.name)
        throw new UserError('The name cannot change while the agent runs. Change it back, or restart the agent.');
      const changed = !isDeepStrictEqual(saved, before);
      if (changed) await this.apply(saved).catch((error) => this.apply(before).then(() => Promise.reject(error)));
      this.problem = undefined;
      if (!changed) return;
      this.log.info('The saved definition applies from the next run on.');
      if (!isDeepStrictEqual(saved.spec.interfaces, before.spec.interfaces))
        this.log.warn('The change to interfaces takes a restart.');
    } catch (error) {
      const message = messageOf(error);
      if (message === this.problem?.message) return;
      this.problem = { message, since: Date.now(), unseen: error instanceof UnseenError };
      this.log.warn(`The saved definition is broken, so the last good one stays in force.\n${message}`);
    }
  }
}
