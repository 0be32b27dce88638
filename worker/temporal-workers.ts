import { Client } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, type WorkerOptions } from '@temporalio/worker';
import pRetry from 'p-retry';
import type { Temporal } from '../client/temporal/connect.ts';
import { CARDS_QUEUE } from '../domain/cards/card.ts';
import { messageOf } from '../domain/errors.ts';
import { agentQueue } from '../domain/run/activities.ts';
import { workerIdentity } from './claim.ts';
import { LightWorker, WORKFLOWS } from './light-worker.ts';
import type { Log } from './log.ts';

const CONNECT_RETRIES = { retries: 120, minTimeout: 250, factor: 1 };

export interface RunningWorker {
  /** Rejects if the worker breaks down. */
  done: Promise<void>;
  stop(): Promise<void>;
}

/** This process's Temporal workers. One for each process, as the SDK's runtime is. */
export class TemporalWorkers {
  /** On the workers' own connection, which lets a new workflow's first task come back with its start. */
  readonly client: Client;
  private cards: Promise<RunningWorker> | undefined;
  private readonly temporal: Temporal;
  private readonly connection: NativeConnection;

  private constructor(temporal: Temporal, connection: NativeConnection) {
    this.temporal = temporal;
    this.connection = connection;
    this.client = new Client({ connection, namespace: temporal.namespace, dataConverter: temporal.dataConverter });
  }

  static async connect(temporal: Temporal, log: Log): Promise<TemporalWorkers> {
    Runtime.install({
      logger: new DefaultLogger('ERROR', ({ message, meta }) =>
        log.warn(`Temporal: ${message}${meta?.error ? `: ${messageOf(meta.error)}` : ''}`),
      ),
      telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
      // We stop the engines first, and the workers after them.
      shutdownSignals: [],
    });
    // Its calls wait out a restart of the server, but its first connect does not.
    const connection = await pRetry(() => NativeConnection.connect(temporal.nativeOptions), CONNECT_RETRIES);
    return new TemporalWorkers(temporal, connection);
  }

  pollAgent(name: string, activities: object): Promise<RunningWorker> {
    return this.poll({
      taskQueue: agentQueue(name),
      activities,
      // How long a workflow waits for a worker that was killed before another may take it.
      stickyQueueScheduleToStartTimeout: '1s',
      maxCachedWorkflows: 200,
      maxConcurrentActivityTaskExecutions: 200,
      maxConcurrentActivityTaskPolls: 2,
    });
  }

  /** Starts once, and stops when we close. Rejects if the worker breaks down. */
  pollCards(): Promise<void> {
    // A card's history is a few events, so replaying it is cheaper than keeping thousands in memory.
    this.cards ??= this.poll({ taskQueue: CARDS_QUEUE, maxCachedWorkflows: 0 });
    return this.cards.then((worker) => worker.done);
  }

  async close(): Promise<void> {
    await this.cards?.then((worker) => worker.stop()).catch(() => {});
    await this.connection.close();
  }

  private async poll(options: WorkerOptions): Promise<RunningWorker> {
    const worker = await LightWorker.create({
      connection: this.connection,
      namespace: this.temporal.namespace,
      dataConverter: this.temporal.dataConverter,
      workflowBundle: WORKFLOWS,
      identity: workerIdentity(),
      maxConcurrentWorkflowTaskPolls: 4,
      ...options,
    });
    const done = worker.run();
    return {
      done,
      async stop() {
        if (worker.getState() === 'RUNNING') worker.shutdown();
        await done;
      },
    };
  }
}
