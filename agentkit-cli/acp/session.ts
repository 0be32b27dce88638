import { Conversations } from '../../activities/state/conversations.ts';
import { followDraft } from '../../client/runs/follow.ts';
import { messageOf } from '../../domain/errors.ts';
import type { Run, RunRequest } from '../../domain/run/events.ts';
import { threadOf } from '../../domain/run/summary.ts';
import type { StdioAgent } from '../stdio-agent.ts';
import { EditorAsker } from './asker.ts';
import type { Editor } from './editor.ts';
import { Narrator, said } from './narrator.ts';

/** One conversation, for as long as this process has it. */
export class Session {
  private readonly request: RunRequest;
  private readonly following = new Set<string>();
  private readonly cancellers = new Set<AbortController>();
  private readonly host: StdioAgent;
  private readonly editor: Editor;

  constructor(host: StdioAgent, editor: Editor) {
    this.host = host;
    this.editor = editor;
    this.request = { input: '', source: 'acp', conversation: `acp:${editor.sessionId}` };
  }

  /** Replays the latest runs, and goes on with any that an earlier client left open. */
  load(): void {
    const { store, agent } = this.host;
    const ended = new Conversations(agent.stateFolder).of(this.request).runs;
    const open = this.openRuns();
    for (const id of new Set([...ended, ...open])) {
      const history = store.find(id);
      if (!history) continue;
      const narrator = new Narrator(id);
      this.editor.show([
        said('user_message_chunk', history[0].input),
        ...history.flatMap((event) => narrator.tell(event)),
      ]);
      if (open.includes(id)) this.takeUp(id, history.length);
    }
  }

  prompt(input: string): Promise<Run> {
    // A run waits for the earlier ones of its conversation, and nobody else may be there to do them.
    if (this.cancellers.size === 0) for (const id of this.openRuns()) this.takeUp(id, 0);
    return this.follow({ ...this.request, input }, 0);
  }

  cancel(): void {
    for (const canceller of this.cancellers) canceller.abort();
  }

  private openRuns(): string[] {
    const ids: string[] = [];
    for (const [id, [start]] of this.host.store.openRuns())
      if (threadOf(start) === threadOf(this.request)) ids.push(id);
    return ids;
  }

  private takeUp(id: string, shown: number): void {
    if (this.following.has(id)) return;
    this.following.add(id);
    this.follow(id, shown).catch((error) => this.host.log.warn(`Run ${id} cannot go on now. ${messageOf(error)}`));
  }

  /** The editor has already seen the first `shown` events. */
  private async follow(wanted: RunRequest | string, shown: number): Promise<Run> {
    const { host, editor } = this;
    const canceller = new AbortController();
    const over = new AbortController();
    const asker = new EditorAsker(host, editor);
    let id = typeof wanted === 'string' ? wanted : '';
    let narrator: Narrator | undefined;
    let heard = 0;
    this.cancellers.add(canceller);
    try {
      return await host.see(wanted, {
        cancelled: canceller.signal,
        client: editor.name,
        onPulse: () => editor.show([{ sessionUpdate: 'session_info_update', updatedAt: new Date().toISOString() }]),
        onEvent: (event, run) => {
          if (!narrator) {
            id = run;
            this.following.add(run);
            narrator = new Narrator(run);
            // A preview: the log has all that matters, should this fail.
            this.showDrafts(run, narrator, over.signal).catch(() => {});
          }
          const updates = narrator.tell(event);
          if (++heard > shown) editor.show(updates);
          if (editor.isOwner) asker.hear(event, run);
        },
      });
    } finally {
      over.abort();
      this.following.delete(id);
      this.cancellers.delete(canceller);
    }
  }

  private async showDrafts(run: string, narrator: Narrator, signal: AbortSignal): Promise<void> {
    for await (const draft of followDraft(this.host.store, run, signal)) {
      if (!signal.aborted) this.editor.show(narrator.tell(draft));
    }
  }
}
