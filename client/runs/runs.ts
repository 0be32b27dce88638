import { randomBytes } from 'node:crypto';
import { type Client, WorkflowExecutionAlreadyStartedError, type WorkflowStartOptions } from '@temporalio/client';
import { ConflictError, TooLargeError } from '../../domain/errors.ts';
import { agentQueue, GO_SIGNAL, RUN_WORKFLOW, type RunInput } from '../../domain/run/activities.ts';
import { MAX_INPUT_BYTES, type RunRequest } from '../../domain/run/events.ts';
import { endOf } from '../../domain/run/summary.ts';
import { clip, oneLine } from '../../domain/text.ts';
import { digest } from '../digest.ts';
import type { RunStore } from './store.ts';

const INPUT_SHOWN_IN_TEMPORAL = 16_000;

export interface Accepted {
  id: string;
  /** The key was seen before, and nothing new was started. */
  repeated: boolean;
}

/** Starts and cancels the runs of one agent, for every interface and trigger. */
export class Runs {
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
    if (this.store.find(id)) return { id, repeated: true };

    await this.store.accept(id, request);
    // If Temporal is away, the agent's scheduler starts the workflow from the log when the run's turn comes.
    this.client.workflow
      .start(RUN_WORKFLOW, { ...this.workflowOptions(id, request), requestEagerStart: true })
      .catch(() => {});
    return { id, repeated: false };
  }

  /** Starts a new run with the input of one that has ended. */
  retry(id: string): Promise<Accepted> {
    const history = this.store.get(id);
    if (!endOf(history)) throw new ConflictError(`Run ${id} has not ended. Wait for it, or cancel it first.`);
    const [{ t: _t, type: _type, ...request }] = history;
    return this.start({ ...request, retryOf: id });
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
    const options = this.workflowOptions(id, this.store.get(id)[0]);
    try {
      await this.client.workflow.signalWithStart(RUN_WORKFLOW, { ...options, signal: GO_SIGNAL, signalArgs: [] });
      return true;
    } catch (error) {
      if (error instanceof WorkflowExecutionAlreadyStartedError) return false;
      throw error;
    }
  }

  private workflowOptions(id: string, { source, input }: RunRequest): WorkflowStartOptions {
    const runInput: RunInput = { id, source, input: clip(input, INPUT_SHOWN_IN_TEMPORAL) };
    return {
      workflowId: id,
      workflowIdReusePolicy: 'REJECT_DUPLICATE',
      taskQueue: agentQueue(this.agentName),
      // How long a task that a killed worker took with it holds up the run.
      workflowTaskTimeout: '5s',
      staticSummary: `${this.agentName}: ${oneLine(source, 80)}`,
      args: [runInput],
    };
  }
}

function newRunId(): string {
  return `${Date.now().toString(36)}-${randomBytes(3).toString('hex')}`;
}
