import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { type Call, changesThings, judge } from '../../domain/policy/policy.ts';
import type { StepRequest } from '../../domain/run/activities.ts';
import { type LedgerEntry, ledgerOf } from '../../domain/run/ledger.ts';
import type { Admission } from '../engines/engine.ts';
import type { Journal } from '../state/journal.ts';
import { enterCall, isSameCall } from './ledger.ts';
import { errorResult } from './tool-server.ts';
import { outputOf, type Toolbox } from './toolbox.ts';

/** Every tool call of one attempt at a step comes through here, whether the engine runs it or we do. */
export class TurnCalls {
  /** What earlier attempts at this step did. */
  readonly earlier: LedgerEntry[];
  private readonly inFlight = new Set<Promise<unknown>>();
  private readonly abandon = new AbortController();
  private lostCall = false;

  constructor(
    private readonly journal: Journal,
    private readonly toolbox: Toolbox,
    private readonly request: StepRequest,
  ) {
    this.earlier = ledgerOf(journal.events).filter((entry) => entry.turn === request.turn);
  }

  async admit(call: Call, input: unknown): Promise<Admission> {
    const { journal, request } = this;
    const { tool } = call;
    const changes = changesThings(call);
    const refuse = async (reason: string): Promise<Admission> => {
      await journal.note({ type: 'call_refused', tool, input, reason });
      return { run: false, result: { ok: false, output: reason } };
    };

    const done = this.earlier.findLast((entry) => isSameCall(entry, { tool, input: journal.mask(input) }));
    if (done?.result) {
      await journal.note({ type: 'call_replayed', call: done.call, tool });
      const output = `This call was made before the interruption and was not made again. Its result then:\n${done.result.output}`;
      return { run: false, result: { ...done.result, output } };
    }

    const verdict = judge(this.toolbox.policy, call, { mayChange: request.task.step === 'act' });
    if (verdict.kind === 'refuse') return refuse(verdict.reason);
    if (verdict.kind === 'ask') return refuse(`${tool} needs the owner's approval, and there is no one to ask.`);
    if (changes && this.lostCall)
      return refuse('The outcome of an earlier call is unknown. Change nothing more, and end your turn.');
    return { run: true, settle: await enterCall(journal, { turn: request.turn, tool, input, changes }) };
  }

  /** So that the owner learns what the agent wanted, and which rule would give it that. */
  async noteUnoffered(call: Call, input: unknown): Promise<void> {
    const verdict = judge(this.toolbox.policy, call, { mayChange: true });
    const reason = verdict.kind === 'refuse' ? verdict.reason : `There is no tool named ${call.tool}.`;
    await this.journal.note({ type: 'call_refused', tool: call.tool, input, reason });
  }

  callTool(server: string, name: string, args: unknown): Promise<CallToolResult> {
    const result = this.forward(server, name, args).finally(() => this.inFlight.delete(result));
    this.inFlight.add(result);
    return result;
  }

  /** Waits for calls that outlive the engine's turn, so that their results are kept. `patience` ends the wait. */
  async drain(patience: AbortSignal): Promise<void> {
    const giveUp = (): void => this.abandon.abort();
    if (patience.aborted) giveUp();
    patience.addEventListener('abort', giveUp);
    await Promise.allSettled(this.inFlight);
    patience.removeEventListener('abort', giveUp);
  }

  private async forward(server: string, name: string, args: unknown): Promise<CallToolResult> {
    const tool = await this.toolbox.find(server, name);
    const admission = await this.admit(tool.call, args);
    if (!admission.run) return { ...errorResult(admission.result.output), isError: !admission.result.ok };

    const result = await tool.invoke(args, this.abandon.signal).catch((lost: Error) => lost);
    if (result instanceof Error && changesThings(tool.call)) {
      this.lostCall = true;
      return errorResult(
        `${result.message}\nThe call may or may not have taken effect. Do not repeat it; end your turn.`,
      );
    }
    const answer = result instanceof Error ? errorResult(result.message) : result;
    await admission.settle(outputOf(answer));
    return answer;
  }
}
