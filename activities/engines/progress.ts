import type { Usage } from '../../domain/run/events.ts';
import type { TurnHost } from './engine.ts';

/** What an engine has said and used so far in one turn. */
export class Progress {
  readonly usage: Usage = { costUsd: null, tokens: 0 };
  private lastMessage = '';
  private message = '';
  private thought = '';
  private readonly noted: Promise<void>[] = [];
  readonly host: TurnHost;

  constructor(host: TurnHost) {
    this.host = host;
  }

  /** The reply, or else the last thing that was said. */
  get text(): string {
    return this.message || this.lastMessage;
  }

  /** More of a message that is being written. */
  write(piece: string): void {
    this.endThought();
    this.message += piece;
    this.host.onDraft?.('text', this.message);
  }

  /** A whole message, in place of its pieces. */
  say(text: string): void {
    this.endThought();
    this.message = text;
  }

  think(piece: string): void {
    this.thought += piece;
    if (piece) this.host.onDraft?.('thinking', this.thought);
  }

  /** Told at once, so that it counts even if the turn never ends. */
  spend({ costUsd, tokens }: Usage): void {
    this.usage.tokens += tokens;
    if (costUsd !== null) this.usage.costUsd = (this.usage.costUsd ?? 0) + costUsd;
    this.host.onSpent?.({ ...this.usage });
  }

  /** A call or another message follows, so what was said is a thought and not the reply. */
  moveOn(): void {
    this.endThought();
    this.note(this.message);
    this.lastMessage = this.text;
    this.message = '';
  }

  /** Rejects if a thought could not be written down. */
  async finish(): Promise<void> {
    this.endThought();
    await Promise.all(this.noted);
  }

  private endThought(): void {
    this.note(this.thought);
    this.thought = '';
  }

  private note(thought: string): void {
    if (!thought.trim()) return;
    const noting = this.host.onThought(thought);
    noting.catch(() => {});
    this.noted.push(noting);
  }
}
