import { type StreamResponse, Task, TaskState } from '@a2a-js/sdk';
import { untoldCards } from '../../domain/run/cards.ts';
import { describeResult } from '../../domain/run/describe.ts';
import { eventsOf } from '../../domain/run/events.ts';
import { endOf, type RunHistory, type RunStatus, summarize } from '../../domain/run/summary.ts';

export const SOURCE = 'a2a';
const CONVERSATION_PREFIX = 'a2a:';

const STATES: Record<RunStatus, TaskState> = {
  queued: TaskState.TASK_STATE_SUBMITTED,
  running: TaskState.TASK_STATE_WORKING,
  // Not "input required", which tells the caller to answer. Only the owner can.
  waiting: TaskState.TASK_STATE_WORKING,
  done: TaskState.TASK_STATE_COMPLETED,
  partial: TaskState.TASK_STATE_FAILED,
  failed: TaskState.TASK_STATE_FAILED,
  cancelled: TaskState.TASK_STATE_CANCELED,
};

export function conversationFor(contextId: string): string {
  return CONVERSATION_PREFIX + contextId;
}

/** A run as A2A sees it, with the last `historyLength` of its messages. */
export function taskOf(id: string, history: RunHistory, historyLength = Number.POSITIVE_INFINITY): Task {
  const [start] = history;
  const { status } = summarize(id, history);
  const end = endOf(history);
  const contextId = start.conversation?.slice(CONVERSATION_PREFIX.length);
  const changes = eventsOf(history, 'start', 'step_started', 'waiting', 'card_settled', 'end');
  const message = (role: string, messageId: string, text: string): object => ({
    messageId,
    contextId,
    taskId: id,
    role,
    parts: [{ text }],
  });
  const asked = message('ROLE_USER', start.messageId ?? id, start.input);
  const said = message('ROLE_AGENT', `${id}-${changes.length}`, end ? describeResult(end) : progress(status, history));
  const messages = end ? [asked, said] : [asked];
  const produced = end?.status === 'done' || end?.status === 'partial';
  return Task.fromJSON({
    id,
    contextId,
    status: { state: STATES[status], timestamp: changes.at(-1)?.t, message: said },
    artifacts: produced ? [{ artifactId: `${id}-result`, parts: [{ text: end.result }] }] : [],
    history: messages.slice(Math.max(0, messages.length - historyLength)),
    metadata: { agentkit: { status } },
  });
}

export function updatesBetween(before: Task, now: Task): StreamResponse[] {
  const { id: taskId, contextId, status, artifacts, metadata } = now;
  if (status?.message?.messageId === before.status?.message?.messageId) return [];
  const about = { taskId, contextId, metadata };
  return [
    ...artifacts.map(
      (artifact): StreamResponse => ({
        payload: { $case: 'artifactUpdate', value: { ...about, artifact, append: false, lastChunk: true } },
      }),
    ),
    { payload: { $case: 'statusUpdate', value: { ...about, status } } },
  ];
}

function progress(status: RunStatus, history: RunHistory): string {
  if (status === 'queued') return 'Waiting for its turn.';
  if (status === 'running') return `Step: ${eventsOf(history, 'step_started').at(-1)?.step}`;
  const open = untoldCards(history).filter(({ settlement }) => !settlement);
  return `Waiting for the owner: ${open.map(({ card }) => card.title).join('; ')}`;
}
