import { messageOf } from '../../../domain/errors.ts';
import type { CallResult } from '../../../domain/run/events.ts';
import { describeCall } from '../../gateway/describe-call.ts';
import type { EngineFailure, TurnHost, TurnResult } from '../engine.ts';
import { INTERRUPTED } from '../failure.ts';
import { failureOf, type Omens, SESSION_LOST } from './failure.ts';
import { type AssistantBlock, type ControlRequest, type Message, usageOf } from './messages.ts';

/** Follows the CLI's output from one message to its result. */
export class ClaudeTurn {
  private readonly ending = Promise.withResolvers<TurnResult>();
  readonly result = this.ending.promise;
  private readonly admitted = new Map<string, (result: CallResult) => Promise<void>>();
  private offered: string[] = [];
  private lastText = '';
  private unsaid = '';
  private draft = '';
  private readonly omens: Omens = {};
  private interrupted = false;
  readonly host: TurnHost;
  private readonly workdir: string;

  constructor(host: TurnHost, workdir: string) {
    this.host = host;
    this.workdir = workdir;
  }

  interrupt(): void {
    this.interrupted = true;
  }

  afterExit(how: string): TurnResult {
    const kind = SESSION_LOST.test(how) ? 'session-lost' : 'crashed';
    return this.failed(this.interrupted ? INTERRUPTED : { kind, message: `Claude Code ${how}` });
  }

  /** Never rejects: whatever goes wrong refuses the call. */
  async decide({ subtype, tool_name, tool_use_id, input }: ControlRequest): Promise<object | undefined> {
    if (subtype === 'can_use_tool') {
      const judged = this.admitted.has(tool_use_id) || tool_name.startsWith('mcp__');
      return judged
        ? { behavior: 'allow' }
        : { behavior: 'deny', message: 'The policy was not asked about this call.' };
    }
    if (subtype !== 'hook_callback') return undefined;
    const refusal = await this.admit(tool_use_id, String(input.tool_name), input.tool_input).catch(messageOf);
    const decision =
      refusal === undefined
        ? { permissionDecision: 'allow' }
        : { permissionDecision: 'deny', permissionDecisionReason: refusal };
    return { hookSpecificOutput: { hookEventName: 'PreToolUse', ...decision } };
  }

  async receive(message: Message): Promise<void> {
    try {
      await this.follow(message);
    } catch (error) {
      this.ending.resolve(this.failed({ kind: 'crashed', message: messageOf(error) }));
    }
  }

  private async admit(id: string, tool: string, input: unknown): Promise<string | undefined> {
    const admission = await this.host.admit(describeCall(tool, input, this.workdir), input);
    // The CLI labels whatever a hook answers as an error.
    if (!admission.run) return `${admission.result.ok ? '(This is not an error.) ' : ''}${admission.result.output}`;
    this.admitted.set(id, admission.settle);
    return undefined;
  }

  private async follow(message: Message): Promise<void> {
    if (message.type === 'system' && message.subtype === 'init' && message.session_id) {
      // The CLI would carry on without them, and the model would not know what it lacks.
      const missing = message.mcp_servers.find((server) => server.status !== 'connected');
      if (missing) throw new Error(`Claude Code could not reach the tools of "${missing.name}" through the gateway.`);
      this.offered = message.tools;
      await this.host.onSession(message.session_id);
    } else if (message.type === 'stream_event') {
      const { text, thinking } = message.event.delta;
      if (message.event.type === 'content_block_start') this.draft = '';
      this.draft += text ?? thinking ?? '';
      if (text || thinking) this.host.onDraft?.(text ? 'text' : 'thinking', this.draft);
    } else if (message.type === 'assistant') {
      this.omens.apiError = message.error ?? undefined;
      if (!message.error) await Promise.all(message.message.content.map((block) => this.hear(block)));
    } else if (message.type === 'user' && !this.interrupted) {
      // An interrupted command also gets a result, but that says nothing about what the command did.
      await Promise.all(
        message.message.content.map(({ tool_use_id = '', is_error, content }) =>
          this.admitted.get(tool_use_id)?.({ ok: !is_error, output: content }),
        ),
      );
    } else if (message.type === 'rate_limit_event' && message.rate_limit_info.status === 'rejected') {
      this.omens.resetsAt = message.rate_limit_info.resetsAt;
    } else if (message.type === 'result') {
      const reported = this.interrupted ? INTERRUPTED : failureOf(message, this.omens);
      // The budget is checked after each response, the last one too, and that reply is paid for.
      const failure = reported?.kind === 'budget' && this.unsaid ? undefined : reported;
      this.ending.resolve({ text: (!failure && message.result) || this.lastText, usage: usageOf(message), failure });
    }
  }

  private async hear({ text, thinking, name, input }: AssistantBlock): Promise<void> {
    // Text is a thought, and not the reply, only once a call follows it.
    const thought = thinking || (name && this.unsaid);
    if (text) this.lastText = text;
    if (text || name) this.unsaid = text;
    if (thought) await this.host.onThought(thought);
    if (name && !this.offered.includes(name))
      await this.host.onUnoffered(describeCall(name, input, this.workdir), input);
  }

  private failed(failure: EngineFailure): TurnResult {
    return { text: this.lastText, usage: { costUsd: null, tokens: 0 }, failure };
  }
}
