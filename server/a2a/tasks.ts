import { randomUUID } from 'node:crypto';
import type {
  ListTasksRequest,
  ListTasksResponse,
  Message,
  SendMessageRequest,
  StreamResponse,
  Task,
} from '@a2a-js/sdk';
import {
  ContentTypeNotSupportedError,
  PushNotificationNotSupportedError,
  TaskNotCancelableError,
  TaskNotFoundError,
  UnsupportedOperationError,
} from '@a2a-js/sdk/errors';
import { followRun, runResult } from '../../client/runs/follow.ts';
import type { Runs } from '../../client/runs/runs.ts';
import { ConflictError, UserError } from '../../domain/errors.ts';
import type { EventOf, RunEvent } from '../../domain/run/events.ts';
import { endOf, type RunHistory } from '../../domain/run/summary.ts';
import { listTasks } from './list.ts';
import { conversationFor, SOURCE, taskOf, updatesBetween } from './task.ts';

const LONGEST_ID = 200;
const CANCEL_PATIENCE_MS = 10_000;

export interface Asker {
  name: string;
  /** Undefined for the owner, who sees every task. */
  caller: string | undefined;
  connected: AbortSignal;
}

/** The agent's A2A tasks, as the sender of one request may see them. A task is a run, and has no state of its own. */
export class Tasks {
  private readonly runs: Runs;
  readonly asker: Asker;

  constructor(runs: Runs, asker: Asker) {
    this.runs = runs;
    this.asker = asker;
  }

  async send(request: SendMessageRequest): Promise<Task> {
    const id = await this.start(request);
    const { returnImmediately, historyLength } = request.configuration ?? {};
    if (!returnImmediately) await runResult(this.runs.store, id, { signal: this.asker.connected });
    return this.get(id, historyLength);
  }

  async *sendAndFollow(request: SendMessageRequest): AsyncGenerator<StreamResponse> {
    yield* this.follow(await this.start(request), request.configuration?.historyLength);
  }

  async *subscribe(id: string): AsyncGenerator<StreamResponse> {
    if (endOf(this.historyOf(id))) throw new UnsupportedOperationError(`Task ${id} has ended. Get it for its result.`);
    yield* this.follow(id);
  }

  async get(id: string, historyLength?: number): Promise<Task> {
    return taskOf(id, this.historyOf(id), historyLength);
  }

  list(request: ListTasksRequest): Promise<ListTasksResponse> {
    return listTasks(this.runs.store, this.asker.caller, request);
  }

  async cancel(id: string): Promise<Task> {
    this.historyOf(id);
    await this.runs.cancel(id, this.asker.name).catch((error) => {
      throw error instanceof ConflictError ? new TaskNotCancelableError(error.message) : error;
    });
    // The request is on disk, so a task that is slow to stop is given as it stands.
    await runResult(this.runs.store, id, { signal: AbortSignal.timeout(CANCEL_PATIENCE_MS) }).catch(() => {});
    return this.get(id);
  }

  private async start({ message, configuration }: SendMessageRequest): Promise<string> {
    if (!message) throw new UserError('Send a "message" with at least one text part.');
    if (configuration?.taskPushNotificationConfig) throw new PushNotificationNotSupportedError();
    const { taskId, contextId } = message;
    if (taskId) {
      this.historyOf(taskId);
      throw new UnsupportedOperationError('A task takes one message. To follow up, send its contextId and no taskId.');
    }
    const messageId = message.messageId || randomUUID();
    if (typeof contextId !== 'string' || Math.max(contextId.length, messageId.length) > LONGEST_ID)
      throw new UserError(`A contextId or a messageId is text of at most ${LONGEST_ID} characters.`);

    const input = textOf(message);
    const conversation = conversationFor(contextId || randomUUID());
    const { id, repeated } = await this.runs.start(
      { input, source: SOURCE, conversation, messageId, caller: this.asker.caller },
      { key: `${SOURCE}:${messageId}` },
    );
    const first = repeated ? this.historyOf(id)[0] : undefined;
    if (first && (first.input !== input || (contextId && first.conversation !== conversation)))
      throw new UserError(
        `This messageId started task ${id}, with another message. Give each message an id of its own.`,
      );
    return id;
  }

  private async *follow(id: string, historyLength?: number): AsyncGenerator<StreamResponse> {
    const history: [EventOf<'start'>, ...RunEvent[]] = [...this.historyOf(id)];
    let task = taskOf(id, history, historyLength);
    yield { payload: { $case: 'task', value: task } };
    let heard = 0;
    for await (const event of followRun(this.runs.store, id, this.asker.connected)) {
      if (++heard <= history.length) continue;
      history.push(event);
      const before = task;
      task = taskOf(id, history, 0);
      yield* updatesBetween(before, task);
    }
  }

  private historyOf(id: string): RunHistory {
    const { caller } = this.asker;
    const history = typeof id === 'string' ? this.runs.store.find(id) : undefined;
    if (history?.[0].source === SOURCE && (caller === undefined || history[0].caller === caller)) return history;
    throw new TaskNotFoundError(`There is no task ${JSON.stringify(id)}. Use the id that sending the message gave.`);
  }
}

function textOf({ parts }: Message): string {
  const texts = parts.map(({ content }) => {
    if (content && content.$case !== 'text')
      throw new ContentTypeNotSupportedError('This agent takes only text parts. Send the file or data as text.');
    if (typeof content?.value !== 'string') throw new UserError('Each part needs its "text".');
    return content.value;
  });
  if (!texts.some((text) => text.trim())) throw new UserError('The message has no text. Send at least one text part.');
  return texts.join('\n');
}
