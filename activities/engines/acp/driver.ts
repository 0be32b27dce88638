import { Readable, Writable } from 'node:stream';
import {
  type ClientContext,
  client,
  type NewSessionRequest,
  ndJsonStream,
  PROTOCOL_VERSION,
  type PromptRequest,
  RequestError,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionUpdate,
} from '@agentclientprotocol/sdk';
import * as z from 'zod';
import type { GuardedProcess } from '../../../client/os/guarded-process.ts';
import { VERSION } from '../../../domain/version.ts';
import type { Driver } from '../driven-process.ts';
import type { EngineOptions } from '../engine.ts';
import { EngineError, kindByWords, withAdvice } from '../failure.ts';
import { costSinceLast } from '../private-home.ts';
import type { Progress } from '../progress.ts';
import { asOneCall } from './one-call.ts';
import type { Preset } from './presets.ts';

const AUTH_REQUIRED = -32000;
const HARMLESS_KINDS = ['read', 'search', 'fetch', 'think'];
// Not yet a stable part of ACP.
const usageSchema = z.object({ usage: z.object({ totalTokens: z.number() }) });

export async function openAcpDriver(child: GuardedProcess, options: EngineOptions, preset: Preset): Promise<Driver> {
  const driver = new AcpDriver(child, options, preset);
  await driver.open().catch((error) => Promise.reject(classify(error, preset)));
  return driver;
}

class AcpDriver implements Driver {
  session = '';
  private readonly agent: ClientContext;
  /** Unset between turns, so the history that a load replays is not taken for news. */
  private progress: Progress | undefined;
  private totalUsd: number | undefined;
  private briefed: boolean;
  private loadsSessions = false;
  private usedTools = false;
  private readonly options: EngineOptions;
  private readonly preset: Preset;

  constructor(child: GuardedProcess, options: EngineOptions, preset: Preset) {
    this.options = options;
    this.preset = preset;
    this.briefed = preset.confine !== undefined;
    this.agent = client({ name: 'agentkit' })
      .onRequest('session/request_permission', ({ params }) => this.answer(params))
      .onNotification('session/update', ({ params }) => this.follow(params.update))
      .connect(ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream)).agent;
  }

  async open(): Promise<void> {
    const { agent, gateway, resume } = this.options;
    // An agentkit agent knows this name, and keeps its approvals for its own owner.
    const { agentCapabilities: can } = await this.agent.request('initialize', {
      protocolVersion: PROTOCOL_VERSION,
      clientInfo: { name: 'agentkit', version: VERSION },
      clientCapabilities: {},
    });
    this.loadsSessions = can?.loadSession === true;
    const takesTools = can?.mcpCapabilities?.http === true;
    if (!takesTools && Object.keys(agent.spec.tools).length > 0)
      throw new EngineError('refused', 'It takes no MCP servers over HTTP. Remove tools from agent.yaml.');
    const headers = [{ name: 'Authorization', value: `Bearer ${gateway.token}` }];
    const servers = Object.entries(gateway.urls).map(([name, url]) => ({ type: 'http' as const, name, url, headers }));
    const place: NewSessionRequest = { cwd: agent.workdir, mcpServers: takesTools ? servers : [] };
    if (!resume) {
      this.session = (await this.agent.request('session/new', place)).sessionId;
      return;
    }
    if (!can?.loadSession) throw new EngineError('session-lost', 'It cannot load a session.');
    await this.agent.request('session/load', { ...place, sessionId: resume }).catch((error) => {
      const lost = error instanceof RequestError && error.code !== AUTH_REQUIRED;
      throw lost ? new EngineError('session-lost', error.message) : error;
    });
    this.session = resume;
  }

  turn(message: string, progress: Progress): Promise<void> {
    const prompt = (): Promise<void> => this.prompt(message, progress);
    const unchecked = !this.preset.confine && progress.host.mayChange;
    return unchecked
      ? asOneCall(this.options.agent.spec.engine, progress, prompt, () => this.loadsSessions || !this.usedTools)
      : prompt();
  }

  interrupt(): Promise<void> {
    return this.agent.notify('session/cancel', { sessionId: this.session });
  }

  private async prompt(message: string, progress: Progress): Promise<void> {
    const texts = this.briefed ? [message] : [`${this.options.systemPrompt}\n\n`, message];
    this.briefed = true;
    this.progress = progress;
    try {
      const prompt: PromptRequest['prompt'] = texts.map((text) => ({ type: 'text', text }));
      const response = await this.agent.request('session/prompt', { sessionId: this.session, prompt });
      progress.usage.tokens = usageSchema.safeParse(response).data?.usage.totalTokens ?? 0;
      if (response.stopReason === 'cancelled') throw new Error('It cancelled the step.');
      if (response.stopReason !== 'end_turn')
        throw new EngineError('refused', `It stopped early (${response.stopReason}). ${progress.text}`.trim());
    } catch (error) {
      throw classify(error, this.preset);
    } finally {
      this.progress = undefined;
      progress.usage.costUsd = costSinceLast(this.options.agent, this.session, this.totalUsd);
    }
  }

  private follow(update: SessionUpdate): void {
    const { progress } = this;
    if (!progress) return;
    progress.host.onSignOfLife();
    this.usedTools ||= update.sessionUpdate === 'tool_call';
    if (update.sessionUpdate === 'tool_call') progress.moveOn();
    else if (update.sessionUpdate === 'usage_update' && update.cost?.currency === 'USD')
      this.totalUsd = update.cost.amount;
    else if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text')
      progress.write(update.content.text);
    else if (update.sessionUpdate === 'agent_thought_chunk' && update.content.type === 'text')
      progress.think(update.content.text);
  }

  /** A confined agent has nothing to ask for. Any other runs only under `allow: "*"`, so the step alone decides. */
  private answer({ toolCall, options }: RequestPermissionRequest): RequestPermissionResponse {
    const host = this.preset.confine ? undefined : this.progress?.host;
    const allowed = host && (host.mayChange || HARMLESS_KINDS.includes(toolCall.kind ?? ''));
    const option = options.find(({ kind }) => kind === (allowed ? 'allow_once' : 'reject_once'));
    return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
  }
}

/** ACP has a code for a lost sign-in alone. */
function classify(error: unknown, { signIn, breakdown }: Preset): unknown {
  if (!(error instanceof RequestError)) return error;
  const said = error.data === undefined ? error.message : `${error.message} ${JSON.stringify(error.data)}`;
  const kind = kindByWords(said) ?? (breakdown?.test(said) ? 'crashed' : 'refused');
  return withAdvice(error.code === AUTH_REQUIRED ? 'sign-in' : kind, said, signIn);
}
