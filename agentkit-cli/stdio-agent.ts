import { refuseIfHeld } from '../client/agent/holds.ts';
import type { Agent } from '../client/agent/load.ts';
import { RunStore } from '../client/runs/store.ts';
import { ConflictError, messageOf, UserError } from '../domain/errors.ts';
import type { Run, RunEvent, RunRequest } from '../domain/run/events.ts';
import { type Defer, withCleanUp } from '../worker/clean-up.ts';
import { LiveAgent, loadRunnable } from '../worker/live-agent.ts';
import type { RunsConnection } from './connect-to-runs.ts';
import { stderrLog } from './output.ts';
import { stopRequested } from './stop-signal.ts';

const PULSE_MS = 5000;

export interface Follower {
  /** Aborts when the client asks for the run to be cancelled, and not when it merely goes away. */
  cancelled: AbortSignal;
  /** Who the run's log says cancelled it. */
  client: string;
  onEvent(event: RunEvent, run: string): void;
  /** Called every few seconds, so that a client can tell a long wait from a hang. */
  onPulse(): void;
}

/** Speaks a protocol on stdio until `serve` resolves, as it must when the client has gone, or until told to stop. */
export async function serveOnStdio(
  reference: string,
  protocol: 'acp' | 'mcp',
  serve: (host: StdioAgent) => Promise<unknown>,
): Promise<void> {
  const agent = loadRunnable(reference);
  if (!agent.spec.interfaces[protocol]) {
    throw new UserError(`${agent.file} turns this off. Set interfaces.${protocol} to true to use it.`);
  }
  await withCleanUp((defer) => Promise.race([serve(new StdioAgent(agent, defer)), stopRequested()]));
}

/** An agent as `agentkit acp` and `agentkit mcp` see it. Temporal is not even loaded until a run needs it. */
export class StdioAgent {
  readonly log = stderrLog();
  readonly store: RunStore;
  private readonly live: LiveAgent;
  private readonly open = new Set<string>();
  private connection: Promise<RunsConnection> | undefined;
  private readonly defer: Defer;

  constructor(agent: Agent, defer: Defer) {
    this.defer = defer;
    this.live = new LiveAgent(agent, this.log);
    this.store = new RunStore(agent.stateFolder);
    defer(() => {
      for (const id of this.open) this.log.info(`Run ${id} stays open, and goes on whenever the agent is running.`);
    });
  }

  get agent(): Agent {
    return this.live.current;
  }

  connected(): Promise<RunsConnection> {
    this.connection ??= import('./connect-to-runs.ts')
      .then(({ connectToRuns }) => connectToRuns(() => this.agent, this.log, this.defer))
      .catch((error) => {
        this.connection = undefined;
        throw error;
      });
    return this.connection;
  }

  /** Starts a run, or takes up the open one with that id, and resolves at its end. */
  async see(wanted: RunRequest | string, { cancelled, client, onEvent, onPulse }: Follower): Promise<Run> {
    await this.live.refresh();
    if (typeof wanted !== 'string') refuseIfHeld(this.agent, this.log.warn);
    const pulse = setInterval(onPulse, PULSE_MS);
    let id = '';
    try {
      const { runs, attendant } = await this.connected();
      const cancel = (): void =>
        void runs.cancel(id, client).catch((error) => {
          if (!(error instanceof ConflictError)) this.log.warn(`Could not cancel run ${id}: ${messageOf(error)}`);
        });
      const pick = async (): Promise<string> => {
        // Whoever runs this command can reach the Inbox, so its cards are worth waiting for.
        id = typeof wanted === 'string' ? wanted : (await runs.start({ ...wanted, attended: true })).id;
        this.open.add(id);
        if (cancelled.aborted) cancel();
        else cancelled.addEventListener('abort', cancel);
        return id;
      };
      return await attendant.attend({ pick, onEvent: (event) => onEvent(event, id) });
    } finally {
      clearInterval(pulse);
      this.open.delete(id);
    }
  }
}
