import type { Draft } from '../../domain/run/draft.ts';

/**
 * Joins a run's drafts and its logged texts into one stream that says nothing twice. Even a reply's draft goes out as a
 * thought: a chunk cannot be taken back, and the reply is not the run's result until the check has passed it.
 */
export class Thoughts {
  /** What has been sent of the block that is being written. */
  private sent = '';
  private readonly whole: string[] = [];

  /** Gives the text to send, which may be none. */
  drafted({ step, kind, text }: Draft): string {
    const soFar = text.trim();
    // A draft can arrive after its block is in the log.
    if (this.sent.startsWith(soFar) || this.whole.some((logged) => logged.startsWith(soFar))) return '';
    const more = this.rest(soFar, step === 'plan' && kind === 'text' ? '[plan] ' : '');
    this.sent = soFar;
    return more;
  }

  logged(text: string, label = ''): string {
    const more = this.rest(text.trim(), label);
    this.whole.push(text.trim());
    this.sent = '';
    return `${more}\n\n`;
  }

  /** A reply comes as a message in the end, so it is finished here only if it was begun here. */
  replied(text: string): string {
    if (this.sent) return this.logged(text);
    this.whole.push(text.trim());
    return '';
  }

  private rest(text: string, label: string): string {
    if (!this.sent) return label + text;
    return text.startsWith(this.sent) ? text.slice(this.sent.length) : `\n\n${label}${text}`;
  }
}
