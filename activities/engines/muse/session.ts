import type { FoldedItem, Session, Turn, TurnOutcome } from '@muse-code/sdk';
import * as z from 'zod';
import type { Driver } from '../driven-process.ts';
import type { EngineOptions, GatewayAccess } from '../engine.ts';
import { EngineError, kindByWords, withAdvice } from '../failure.ts';
import { costSinceLast } from '../private-home.ts';
import type { Progress } from '../progress.ts';

const ACTING_ITEMS = ['toolCall', 'userShell', 'webSearch', 'subagent', 'workflow'];
const deltaSchema = z.object({ delta: z.string() });
const usageSchema = z.object({
  totalTokens: z.number(),
  cumulative: z.object({ cost: z.object({ usd: z.number() }).optional() }),
});

type TurnError = NonNullable<(TurnOutcome & { kind: 'completed' })['params']['error']>;

export class MuseDriver implements Driver {
  readonly session: string;
  private current: Turn | undefined;
  private readonly muse: Session;
  private readonly options: EngineOptions;
  private readonly signIn: string;

  constructor(muse: Session, options: EngineOptions, signIn: string) {
    this.muse = muse;
    this.options = options;
    this.signIn = signIn;
    this.session = muse.sessionId;
  }

  async turn(text: string, progress: Progress): Promise<void> {
    const ended = new AbortController();
    const following = this.follow(progress, ended.signal);
    const sending = this.muse.sendUserTurn({ input: [{ type: 'text', text }] }).then((turn) => {
      this.current = turn;
      return turn.completed;
    });
    const [outcome] = await Promise.all([sending, following]).finally(() => ended.abort());
    if (outcome.kind !== 'completed') throw new Error('The turn never ended.');
    const { terminal, error } = outcome.params;
    if (error) throw this.classify(error);
    if (terminal !== 'completed') throw new EngineError('crashed', `The turn was ${terminal}.`);
  }

  async interrupt(): Promise<void> {
    await this.current?.cancel();
  }

  private async follow(progress: Progress, signal: AbortSignal): Promise<void> {
    let writing = false;
    for await (const { frame, item } of this.muse.events({ signal })) {
      progress.host.onSignOfLife();
      if (frame.method === 'turn/completed') return;
      if (frame.method === 'item/started') {
        progress.moveOn();
        writing = item?.kind === 'agentMessage';
      }
      if (frame.method === 'item/completed' && item) this.hear(item, progress);
      if (frame.method === 'item/delta' && writing) progress.write(deltaSchema.parse(frame.params).delta);
      if (frame.method === 'session/tokenUsage') {
        const { totalTokens, cumulative } = usageSchema.parse(frame.params);
        const costUsd = costSinceLast(this.options.agent, this.session, cumulative.cost?.usd);
        progress.spend({ costUsd, tokens: totalTokens });
      }
    }
  }

  private hear({ kind, status, text = '', summary, tool = String(kind) }: FoldedItem, progress: Progress): void {
    if (kind === 'agentMessage') progress.say(text);
    if (kind === 'reasoning') progress.think(summary?.join('\n') ?? text);
    if (ACTING_ITEMS.includes(String(kind)) && status === 'completed' && !isGatewayTool(tool, this.options.gateway))
      throw new EngineError(
        'refused',
        `It used its own tool ${tool}, which the policy cannot judge. Choose another engine.`,
      );
  }

  private classify({ kind, message, quota, retryable }: TurnError): EngineError {
    if (quota) return new EngineError('usage-limit', message, quota.resetsAtMs);
    if (kind === 'authRequired') return withAdvice('sign-in', message, this.signIn);
    if (kind !== 'modelError') return new EngineError(retryable ? 'crashed' : 'refused', message);
    return withAdvice(retryable ? 'overloaded' : (kindByWords(message) ?? 'refused'), message, this.signIn);
  }
}

export function isGatewayTool(name: string, { urls }: GatewayAccess): boolean {
  return Object.keys(urls).some((id) => name.startsWith(`mcp__${id}__`));
}
