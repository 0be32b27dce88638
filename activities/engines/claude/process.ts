import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import { type GuardedProcess, spawnGuarded } from '../../../client/os/guarded-process.ts';
import type { EngineOptions, EngineProcess, TurnHost, TurnResult } from '../engine.ts';
import { ENGINE_ID_VARIABLE, endStrays } from '../strays.ts';
import { claudeArguments, claudeCommand, claudeEnvironment, TOKEN_VARIABLE } from './launch.ts';
import { type Message, parseMessage } from './messages.ts';
import { Meter } from './meter.ts';
import { ClaudeTurn } from './turn.ts';

const INTERRUPT_GRACE_MS = 1000;

/** One `claude --print` process that takes many turns over its standard streams. */
export class ClaudeProcess implements EngineProcess {
  alive = true;
  private readonly child: GuardedProcess;
  private readonly gone: Promise<string>;
  private readonly meter: Meter;
  private current: ClaudeTurn | undefined;
  private readonly options: EngineOptions;

  constructor(options: EngineOptions) {
    this.options = options;
    const { agent, gateway, holding, systemPrompt } = options;
    const id = randomUUID();
    const [program, ...args] = claudeCommand();
    this.child = spawnGuarded(program, [...args, ...claudeArguments(options)], {
      cwd: agent.workdir,
      env: { ...claudeEnvironment(agent), [TOKEN_VARIABLE]: gateway.token, [ENGINE_ID_VARIABLE]: id },
      holding,
    });
    this.gone = this.child.exited.then(async (how) => {
      this.alive = false;
      if (this.current) await endStrays(id);
      return how;
    });
    createInterface({ input: this.child.stdout }).on('line', (line) => this.receive(parseMessage(line)));
    // Sent this way, the prompt is in no file and on no command line.
    this.control({
      subtype: 'initialize',
      systemPrompt: [systemPrompt],
      hooks: { PreToolUse: [{ matcher: '^(?!mcp__)', hookCallbackIds: ['policy'] }] },
    });
    this.meter = new Meter(() => this.control({ subtype: 'get_usage' }), options.resume !== undefined);
  }

  async turn(message: string, host: TurnHost, signal: AbortSignal): Promise<TurnResult> {
    const turn = new ClaudeTurn(host, this.options.agent.workdir);
    this.current = turn;
    this.meter.start(host);
    let grace: NodeJS.Timeout | undefined;
    // Asked first and killed second, because only a turn that ends by itself reports what it cost.
    const interrupt = (): void => {
      turn.interrupt();
      this.control({ subtype: 'interrupt' });
      grace = setTimeout(() => this.child.stop(), INTERRUPT_GRACE_MS);
    };
    signal.addEventListener('abort', interrupt);
    // Without client_composed the CLI would inline `@file` and obey `/command`.
    this.send({ type: 'user', message: { role: 'user', content: message }, client_composed: true });
    try {
      return await Promise.race([turn.result, this.gone.then((how) => turn.afterExit(how))]);
    } finally {
      signal.removeEventListener('abort', interrupt);
      clearTimeout(grace);
      this.meter.stop();
      this.current = undefined;
    }
  }

  async stop(): Promise<void> {
    await this.child.stop();
    await this.gone;
  }

  private async receive(message: Message | undefined): Promise<void> {
    this.current?.host.onSignOfLife();
    if (message) this.meter.hear(message);
    if (message?.type !== 'control_request') return message && this.current?.receive(message);
    const { request_id, request } = message;
    const decision = await this.current?.decide(request);
    const response = decision
      ? { subtype: 'success', request_id, response: decision }
      : { subtype: 'error', request_id, error: 'agentkit does not answer this request.' };
    this.send({ type: 'control_response', response });
  }

  private control(request: object): void {
    this.send({ type: 'control_request', request_id: randomUUID(), request });
  }

  private send(message: object): void {
    this.child.stdin.write(`${JSON.stringify(message)}\n`);
  }
}
