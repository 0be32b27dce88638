import { createInterface } from 'node:readline';
import { JSONRPCClient, JSONRPCServer, JSONRPCServerAndClient } from 'json-rpc-2.0';
import type { GuardedProcess } from '../../../client/os/guarded-process.ts';
import { messageOf } from '../../../domain/errors.ts';
import { VERSION } from '../../../domain/version.ts';
import type { Driver } from '../driven-process.ts';
import type { EngineOptions } from '../engine.ts';
import { EngineError } from '../failure.ts';
import type { Progress } from '../progress.ts';
import { errorOf } from './failure.ts';
import { type Notification, notificationSchema, threadSchema } from './messages.ts';

const DAY_SECONDS = 24 * 60 * 60;

interface Turn {
  id?: string;
  progress: Progress;
  resolve(): void;
  reject(error: unknown): void;
}

/** One thread of `codex app-server`. It has no methods to call, so whatever Codex asks of us is turned down. */
export class CodexDriver implements Driver {
  session = '';
  private readonly rpc: JSONRPCServerAndClient;
  private current: Turn | undefined;
  private totalTokens = 0;
  private resetsAt: number | undefined;

  private constructor(child: GuardedProcess) {
    const send = (message: object): void => void child.stdin.write(`${JSON.stringify(message)}\n`);
    this.rpc = new JSONRPCServerAndClient(new JSONRPCServer(), new JSONRPCClient(send), { errorListener: () => {} });
    createInterface({ input: child.stdout }).on('line', (line) => this.receive(line).catch(() => {}));
  }

  static async open(child: GuardedProcess, options: EngineOptions): Promise<CodexDriver> {
    const driver = new CodexDriver(child);
    const { rpc } = driver;
    const clientInfo = { name: 'agentkit', version: VERSION };
    await rpc.request('initialize', { clientInfo, capabilities: { experimentalApi: true } });
    rpc.notify('initialized', undefined);
    const settings = threadSettings(options);
    const opened = options.resume
      ? await rpc
          .request('thread/resume', { ...settings, threadId: options.resume, excludeTurns: true })
          .then(undefined, (error) => Promise.reject(new EngineError('session-lost', messageOf(error))))
      : await rpc.request('thread/start', { ...settings, environments: [] });
    driver.session = threadSchema.parse(opened).thread.id;
    return driver;
  }

  turn(text: string, progress: Progress): Promise<void> {
    return new Promise<void>((resolve, reject) => {
      this.current = { progress, resolve, reject };
      // apply_patch cannot be switched off, and reads any file to check a patch. With no environment it has no files.
      const params = { threadId: this.session, input: [{ type: 'text', text }], environments: [] };
      this.rpc.request('turn/start', params).then(undefined, reject);
    }).finally(() => {
      this.current = undefined;
    });
  }

  async interrupt(): Promise<void> {
    await this.rpc.request('turn/interrupt', { threadId: this.session, turnId: this.current?.id });
  }

  private async receive(line: string): Promise<void> {
    const message = JSON.parse(line);
    this.current?.progress.host.onSignOfLife();
    // Codex leaves the version out.
    if ('id' in message) return this.rpc.receiveAndSend({ ...message, jsonrpc: '2.0' });
    const notification = notificationSchema.safeParse(message).data;
    if (notification && this.current) this.follow(notification, this.current);
  }

  private follow({ method, params }: Notification, turn: Turn): void {
    const { progress } = turn;
    if (method === 'turn/started') {
      turn.id = params.turn.id;
    } else if (method === 'item/started') {
      progress.moveOn();
    } else if (method === 'item/agentMessage/delta') {
      progress.write(params.delta);
    } else if (method === 'item/completed') {
      if (params.item.type === 'agentMessage') progress.say(params.item.text);
      if (params.item.type === 'reasoning') progress.think(params.item.summary.join('\n'));
    } else if (method === 'thread/tokenUsage/updated') {
      // The total spans the thread's earlier runs, and a figure may be sent twice.
      const { total, last } = params.tokenUsage;
      if (params.turnId === turn.id && total.totalTokens !== this.totalTokens)
        progress.spend({ costUsd: null, tokens: last.totalTokens });
      this.totalTokens = total.totalTokens;
    } else if (method === 'account/rateLimits/updated') {
      const usedUp = Object.values(params.rateLimits).filter((limit) => limit && limit.usedPercent >= 100);
      this.resetsAt = Math.max(0, ...usedUp.map((limit) => limit?.resetsAt ?? 0)) * 1000 || undefined;
    } else if (method === 'turn/completed') {
      const { status, error } = params.turn;
      if (status === 'completed') turn.resolve();
      else turn.reject(error ? errorOf(error, this.resetsAt) : new EngineError('crashed', `The turn was ${status}.`));
    }
  }
}

function threadSettings({ agent, systemPrompt, gateway }: EngineOptions): object {
  const server = (url: string): object => ({
    url,
    http_headers: { Authorization: `Bearer ${gateway.token}` },
    required: true,
    tool_timeout_sec: DAY_SECONDS,
    // The gateway judges these.
    default_tools_approval_mode: 'approve',
    // From a script, a code-mode model could end its turn with a call still open.
    omit_tools_from: ['code_mode', 'deferred'],
  });
  return {
    cwd: agent.workdir,
    model: agent.spec.model,
    approvalPolicy: 'never',
    sandbox: 'read-only',
    baseInstructions: systemPrompt,
    developerInstructions:
      'apply_patch and the tools for messaging the user do not work here. Use the MCP tools, and your reply.',
    config: { mcp_servers: Object.fromEntries(Object.entries(gateway.urls).map(([id, url]) => [id, server(url)])) },
  };
}
