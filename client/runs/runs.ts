import { randomBytes } from 'node:crypto';
import { type Client, WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { ConflictError, TooLargeError } from '../../domain/errors.ts';
import { GO_SIGNAL, RUN_WORKFLOW } from '../../domain/run/activities.ts';
import { MAX_INPUT_BYTES, type RunRequest } from '../../domain/run/events.ts';
import { endOf } from '../../domain/run/summary.ts';
import { digest } from '../digest.ts';
import type { RunStore } from './store.ts';
import { runWorkflowOptions } from './workflow.ts';

export interface Accepted {
  id: string;
  /** The key was seen before, and nothing new was started. */
  repeated: boolean;
}

/** Starts and cancels the runs of one agent, for every interface and trigger. */
export class Runs {
  /** A repeat must not be acknowledged before the first is on disk. */
  private readonly storing = new Map<string, Promise<void>>();

  constructor(
    private readonly agentName: string,
    readonly store: RunStore,
    private readonly client: Client,
  ) {}

  /** Resolves once the run is stored. From then on it ends with a recorded outcome, whatever is killed. */
  async start(request: RunRequest, { key }: { key?: string } = {}): Promise<Accepted> {
    if (Buffer.byteLength(request.input) > MAX_INPUT_BYTES) {
      throw new TooLargeError(
        'The input is over the limit of 2 MB. Put it in a file that the agent may read, and name that.',
      );
    }
    const id = key === undefined ? newRunId() : digest(this.agentName, request.caller, key);
    if (this.store.find(id)) {
      await this.storing.get(id);
      return { id, repeated: true };
    }

    const stored = this.store.accept(id, request).finally(() => this.storing.delete(id));
    this.storing.set(id, stored);
    await stored;
    // If Temporal is away, the agent's scheduler starts the workflow from the log when the run's turn comes.
    this.client.workflow
      .start(RUN_WORKFLOW, { ...runWorkflowOptions(this.agentName, { ...request, id }), requestEagerStart: true })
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
    if (await this.wake(id)) await this.client.workflow.getHandle(id).cancel();
  }

  /** Makes sure that the run's workflow exists, and has it ask for a slot. False if the workflow has closed. */
  async wake(id: string): Promise<boolean> {
    const options = runWorkflowOptions(this.agentName, { ...this.store.get(id)[0], id });
    try {
      await this.client.workflow.signalWithStart(RUN_WORKFLOW, { ...options, signal: GO_SIGNAL, signalArgs: [] });
      return true;
    } catch (error) {
      if (error instanceof WorkflowExecutionAlreadyStartedError) return false;
      throw error;
    }
  }
}

function newRunId(): string {
  return `${Date.now().toString(36)}-${randomBytes(3).toString('hex')}`;
}
