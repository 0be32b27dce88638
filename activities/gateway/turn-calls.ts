import { isDeepStrictEqual } from 'node:util';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { approvalDraft } from '../../domain/cards/call-cards.ts';
import { messageOf } from '../../domain/errors.ts';
import { type Call, changesThings, judge } from '../../domain/policy/policy.ts';
import { mcpToolName } from '../../domain/policy/rule.ts';
import type { StepRequest } from '../../domain/run/activities.ts';
import { cardsOf, untoldCards } from '../../domain/run/cards.ts';
import { isMcpTool, type LedgerEntry, lastFinishedTurn, ledgerOf, type ToolUse } from '../../domain/run/ledger.ts';
import { abortable } from '../abortable.ts';
import { emitOwnerCard, OWN_SERVER } from '../cards/owner-card.ts';
import { linkRevision } from '../cards/revision.ts';
import type { Admission } from '../engines/engine.ts';
import { BLOCKED, HOLDS_A_SECRET, NO_ONE_TO_ASK, whileWaiting } from '../prompts/cards.ts';
import type { RunContext } from '../run-context.ts';
import type { StepLimits } from '../step-limits.ts';
import { standIn } from '../suite/stand-in.ts';
import { withinLimit } from './built-ins/built-in.ts';
import type { BuiltInCall } from './built-ins/serve.ts';
import { effectOf, isSameCall, type OpenCall } from './ledger.ts';
import { textResult } from './tool-server.ts';
import { forModel, outputOf, TOO_LONG } from './toolbox.ts';

type Passage = (Admission & { run: false }) | ({ run: true } & OpenCall);

/** Every tool call of one attempt at a step comes through here, whether the engine runs it or we do. */
export class TurnCalls {
  private readonly run: RunContext;
  /** What earlier attempts at this step did, and the calls of any step that the owner has had to rule on. */
  private earlier: (LedgerEntry & { cutOff: boolean })[];
  private readonly entered: OpenCall[] = [];
  private readonly forwarding = new Set<Promise<unknown>>();
  private readonly closed = new AbortController();
  private readonly limits: StepLimits;
  private readonly request: StepRequest;
  private readonly telling: string[];

  /** `telling` holds the cards whose answers this turn's message gives. */
  constructor(limits: StepLimits, request: StepRequest, telling: string[]) {
    this.limits = limits;
    this.request = request;
    this.telling = telling;
    const { run } = limits;
    this.run = run;
    const finished = lastFinishedTurn(run.journal.events);
    const cutOffs = new Set(
      cardsOf(run.journal.events).flatMap(({ card }) => (card.cutOff ? [card.id, card.cutOff.call] : [])),
    );
    this.earlier = ledgerOf(run.journal.events)
      .map((entry) => ({ ...entry, cutOff: cutOffs.has(entry.call) || cutOffs.has(entry.card ?? '') }))
      .filter(({ turn, cutOff }) => cutOff || turn > finished);
  }

  get busy(): boolean {
    return this.forwarding.size > 0 || this.run.ledger.busy;
  }

  /** Nothing is awaited between a decision and its entry in the ledger, so calls made at once cannot share an approval. */
  async admit(call: Call, input: unknown, inputSchema?: object): Promise<Passage> {
    await this.untilAsked();
    this.limits.countCall();
    const { journal, bench, ledger } = this.run;
    const use = { tool: call.tool, input: journal.mask(input) };
    const verdict = judge(bench.toolbox.policy, call, { mayChange: this.request.task.step === 'act' });
    const untold = untoldCards(journal.events);

    const approved = untold.find(
      ({ permits, made }) => permits && !made && !isMcpTool(use.tool) && isSameCall(permits, use),
    );
    if (approved && verdict.kind !== 'refuse') return this.enter(call, use, { changes: true, card: approved.card.id });
    const done = this.earlier.findLast((entry) => isSameCall(entry, use));
    // Having heard that a call failed, the model may mend the cause and try again, as it could have without the crash.
    if (done?.result?.ok === false && !done.cutOff) this.earlier = this.earlier.filter((entry) => entry !== done);
    if (done?.result) return this.replay(done.call, use, done.result);
    if (verdict.kind === 'refuse') return this.refuse(use, verdict.reason);

    const blocked = untold.some(({ card }) => !this.telling.includes(card.id)) || ledger.unknownOutcomes().length > 0;
    const changes = changesThings(call);
    if (verdict.kind === 'allow')
      return changes && blocked ? this.refuse(use, BLOCKED) : this.enter(call, use, { changes });
    const grant = bench.grants.covering(use, verdict.rules);
    if (!grant && !isDeepStrictEqual(use.input, input)) return this.refuse(use, HOLDS_A_SECRET);
    if (!grant) return this.ask(use, verdict.rules, inputSchema);
    return changes && blocked ? this.refuse(use, BLOCKED) : this.enter(call, use, { changes, grant: grant.id });
  }

  /** So that the owner learns what the agent wanted, and which rule would give it that. */
  async noteUnoffered(call: Call, input: unknown): Promise<void> {
    this.limits.countCall();
    const verdict = judge(this.run.bench.toolbox.policy, call, { mayChange: true });
    await this.refuse(
      { tool: call.tool, input },
      verdict.kind === 'refuse' ? verdict.reason : `There is no tool named ${call.tool}.`,
    );
  }

  callTool(server: string, name: string, args: unknown): Promise<CallToolResult> {
    const result = this.route(server, name, args).finally(() => this.forwarding.delete(result));
    this.forwarding.add(result);
    return result;
  }

  /** Waits for our own calls that outlive the engine's turn. Any of the engine's that have not ended never will. */
  async close(): Promise<void> {
    this.closed.abort();
    await Promise.allSettled(this.forwarding);
    for (const call of this.entered) call.lose();
  }

  private untilAsked(): Promise<void> | undefined {
    const asked = this.run.untilAsked();
    return asked && abortable(asked, AbortSignal.any([this.run.stopTurn, this.closed.signal]));
  }

  private async route(server: string, name: string, args: unknown): Promise<CallToolResult> {
    await this.untilAsked();
    const tool = mcpToolName(server, name);
    if (server !== OWN_SERVER) return this.forward(tool, args);
    const builtIn = this.run.bench.toolbox.served.prepare(name, args);
    return builtIn ? this.make(builtIn, args) : this.emit(tool, args);
  }

  /** Like an engine's own command, ours dies with its turn. */
  private async make({ call, inputSchema, make }: BuiltInCall, args: unknown): Promise<CallToolResult> {
    const passage = await this.admit(call, args, inputSchema);
    if (!passage.run) return textResult(passage.result);
    const result = await make(AbortSignal.any([this.run.stopTurn, this.closed.signal]));
    if (result) await passage.settle(result);
    return textResult(this.run.journal.mask(result) ?? { ok: false, output: 'The call was cut off.' });
  }

  private async forward(name: string, args: unknown): Promise<CallToolResult> {
    const tool = await this.run.bench.toolbox.find(name);
    const passage = await this.admit(tool.call, args, tool.inputSchema);
    if (!passage.run) return textResult(passage.result);

    const result = await tool.invoke(args, this.run.abandonCalls).catch(messageOf);
    if (typeof result === 'string' && changesThings(tool.call)) {
      passage.lose();
      return textResult({
        ok: false,
        output: `${result}\nThe call may or may not have taken effect. Do not repeat it; end your turn.`,
      });
    }
    const answer = typeof result === 'string' ? textResult({ ok: false, output: result }) : result;
    await passage.settle(outputOf(answer));
    return forModel(answer);
  }

  private async emit(tool: string, args: unknown): Promise<CallToolResult> {
    try {
      this.limits.countCall();
      return textResult({ ok: true, output: await emitOwnerCard(this.run, this.request, this.telling, args) });
    } catch (error) {
      return textResult((await this.refuse({ tool, input: args }, messageOf(error))).result);
    }
  }

  private async ask(use: ToolUse, rules: string[], inputSchema?: object): Promise<Passage> {
    const { desk, journal, bench } = this.run;
    if (!desk.canAsk) return this.refuse(use, NO_ONE_TO_ASK);
    try {
      const draft = linkRevision(approvalDraft(use, rules, inputSchema), journal.events);
      const raised = await desk.raise(draft, {
        turn: this.request.turn,
        identity: [use.tool, effectOf(use)],
        telling: this.telling,
        expiresInMs: bench.agent.spec.approveTimeout,
      });
      return { run: false, result: { ok: true, output: whileWaiting(raised) } };
    } catch (error) {
      return this.refuse(use, messageOf(error));
    }
  }

  private async enter(
    call: Call,
    use: ToolUse,
    why: { changes: boolean; card?: string; grant?: string },
  ): Promise<Passage> {
    const entry = { ...use, turn: this.request.turn, ...why };
    const standingIn = standIn(this.run, call, entry);
    if (standingIn) return { run: false, result: await standingIn };
    const open = await this.run.ledger.enter(entry);
    this.entered.push(open);
    return { run: true, ...open };
  }

  private async replay(
    call: string,
    { tool }: ToolUse,
    { ok, output }: NonNullable<LedgerEntry['result']>,
  ): Promise<Passage> {
    await this.run.journal.note({ type: 'call_replayed', call, tool });
    return {
      run: false,
      result: {
        ok,
        output: withinLimit(
          `This call was made before the interruption and was not made again. Its result then:\n${output}`,
          TOO_LONG,
        ),
      },
    };
  }

  private async refuse(use: ToolUse, reason: string): Promise<Passage & { run: false }> {
    await this.run.journal.note({ type: 'call_refused', ...use, reason });
    return { run: false, result: { ok: false, output: reason } };
  }
}
