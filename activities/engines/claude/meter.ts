import type { Usage } from '../../../domain/run/events.ts';
import { NOTHING_USED, subtractUsage } from '../../../domain/run/usage.ts';
import type { TurnHost } from '../engine.ts';
import { type Message, sumUsage } from './messages.ts';

const READ_EVERY_MS = 5000;

/** Asks the CLI what a long turn has cost so far, since a turn that is killed never says. */
export class Meter {
  /** The session's total when this turn began. A resumed session does not start from nothing. */
  private before: Usage | undefined;
  private host: TurnHost | undefined;
  private timer: NodeJS.Timeout | undefined;
  private readonly ask: () => void;

  constructor(ask: () => void, resumed: boolean) {
    this.ask = ask;
    if (resumed) ask();
    else this.before = NOTHING_USED;
  }

  start(host: TurnHost): void {
    this.host = host;
  }

  stop(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.host = undefined;
  }

  hear(message: Message): void {
    if (message.type === 'assistant' && this.host) this.timer ??= setTimeout(this.ask, READ_EVERY_MS);
    if (message.type === 'result' && message.modelUsage) this.before = sumUsage(message.modelUsage);
    if (message.type !== 'control_response') return;
    const total = sumUsage(message.response.response.session.model_usage);
    if (!this.before) this.before = total;
    else if (this.timer) this.host?.onSpent?.(subtractUsage(total, this.before));
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
