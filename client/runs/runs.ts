import { randomBytes } from 'node:crypto';
import {
  type Client,
  Connection,
  WorkflowExecutionAlreadyStartedError,
  WorkflowNotFoundError,
} from '@temporalio/client';
import { BacklogFullError, ConflictError, TooLargeError } from '../../domain/errors.ts';
import { GO_SIGNAL, RUN_WORKFLOW } from '../../domain/run/activities.ts';
import { MAX_INPUT_BYTES, type RunRequest } from '../../domain/run/events.ts';
import { endOf, wasCancelled } from '../../domain/run/summary.ts';
import { plural } from '../../domain/text.ts';
import type { Agent } from '../agent/load.ts';
import { digest } from '../digest.ts';
import type { RunStore } from './store.ts';
import { runWorkflowOptions } from './workflow.ts';

const RECOUNT_MS = 5000;

export interface Accepted {
  id: string;
  /** The key was seen before, and nothing new was started. */
  repeated: boolean;
}

/** Starts and cancels the runs of one agent, for every interface and trigger. */
export class Runs {
  /** A repeat must not be acknowledged before the first is on disk. */
  private readonly storing = new Map<string, Promise<void>>();
  private open = { atMost: 0, countedAt: 0 };
  private readonly agent: () => { spec: Pick<Agent['spec'], 'name' | 'limits'> };
  readonly store: RunStore;
  private readonly client: Client;

  constructor(agent: () => { spec: Pick<Agent['spec'], 'name' | 'limits'> }, store: RunStore, client: Client) {
    this.agent = agent;
    this.store = store;
    this.client = client;
  }

  /** Resolves once the run is stored. From then on it ends with a recorded outcome, whatever is killed. */
  async start(request: RunRequest, { key }: { key?: string } = {}): Promise<Accepted> {
    if (Buffer.byteLength(request.input) > MAX_INPUT_BYTES) {
      throw new TooLargeError(
        'The input is over the limit of 2 MB. Put it in a file that the agent may read, and name that.',
      );
    }
    const id = key === undefined ? newRunId() : digest(this.agent().spec.name, request.caller, key);
    if (this.store.find(id)) {
      await this.storing.get(id);
      return { id, repeated: true };
    }

    this.refuseIfFull();
    const stored = this.store.accept(id, request).finally(() => this.storing.delete(id));
    this.storing.set(id, stored);
    await stored;
    // If Temporal is away, the agent's scheduler starts the workflow from the log when the run's turn comes.
    this.client.workflow
      .start(RUN_WORKFLOW, {
        ...runWorkflowOptions(this.agent().spec.name, { ...request, id }),
        // Only a worker's own connection can do this. On a plain one the SDK throws.
        requestEagerStart: !(this.client.connection instanceof Connection),
      })
      .catch(() => {});
    return { id, repeated: false };
  }

  /** Starts a new run with the input of one that has ended. */
  retry(id: string, attended: boolean): Promise<Accepted> {
    const history = this.store.get(id);
    if (!endOf(history)) throw new ConflictError(`Run ${id} has not ended. Wait for it, or cancel it first.`);
    const [{ t: _t, type: _type, ...request }] = history;
    return this.start({ ...request, retryOf: id, attended });
  }

  async cancel(id: string, by: string): Promise<void> {
    const end = endOf(this.store.get(id));
    if (end) throw new ConflictError(`Run ${id} has already ended as ${end.status}, so there is nothing to cancel.`);
    // In the log too, so that a worker that starts later cannot take one more step before Temporal tells it.
    await this.store.append(id, { t: new Date().toISOString(), type: 'cancel_requested', by }, { durable: true });
    await this.wake(id);
  }

  /** Makes sure that the run's workflow exists, and has it ask for a slot or, if the log says so, cancel. False if the workflow has closed. */
  async wake(id: string): Promise<boolean> {
    const history = this.store.get(id);
    const options = runWorkflowOptions(this.agent().spec.name, { ...history[0], id });
    try {
      const workflow = await this.client.workflow.signalWithStart(RUN_WORKFLOW, {
        ...options,
        signal: GO_SIGNAL,
        signalArgs: [],
      });
      if (wasCancelled(history)) await workflow.cancel();
      return true;
    } catch (error) {
      if (error instanceof WorkflowExecutionAlreadyStartedError || error instanceof WorkflowNotFoundError) return false;
      throw error;
    }
  }

  /** Counting is slow with a long backlog, so between counts the runs that we accept are added to the last one. */
  private refuseIfFull(): void {
    const { backlog } = this.agent().spec.limits;
    const stale = this.open.atMost >= backlog || Date.now() - this.open.countedAt > RECOUNT_MS;
    if (stale) this.open = { atMost: this.store.countOpen(), countedAt: Date.now() };
    if (this.open.atMost >= backlog) {
      throw new BacklogFullError(
        `The agent has ${plural(this.open.atMost, 'open run')}, which is its limit (limits.backlog). Try again later.`,
      );
    }
    this.open.atMost++;
  }
}

function newRunId(): string {
  return `${Date.now().toString(36)}-${randomBytes(3).toString('hex')}`;
}
