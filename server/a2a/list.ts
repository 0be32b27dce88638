import { setImmediate as letOthersRun } from 'node:timers/promises';
import { type ListTasksRequest, type ListTasksResponse, TaskState } from '@a2a-js/sdk';
import * as z from 'zod';
import type { RunStore } from '../../client/runs/store.ts';
import { parse } from '../../domain/validate.ts';
import { conversationFor, SOURCE, taskOf } from './task.ts';

/** A page says how many tasks match in all, so each reads every run in reach. */
const RUNS_IN_REACH = 5000;
const RUNS_AT_A_TIME = 100;

const query = z.object({
  contextId: z.string(),
  status: z.number().min(0, 'give a state, such as TASK_STATE_WORKING'),
  pageSize: z.int().min(1).max(100).default(50),
  pageToken: z.string().regex(/^$|^[\dTZ:.-]{24}_[a-z0-9-]+$/, "give an earlier page's nextPageToken"),
  historyLength: z.int().min(0).optional(),
  statusTimestampAfter: z.iso.datetime({ offset: true }).transform(Date.parse).optional(),
  includeArtifacts: z.boolean().default(false),
});

/** The most recently changed first. */
export async function listTasks(
  store: RunStore,
  caller: string | undefined,
  request: ListTasksRequest,
): Promise<ListTasksResponse> {
  const asked = parse(query, request);
  const matches: { id: string; place: string }[] = [];
  for await (const id of taskIds(store, caller, asked.contextId)) {
    const { state, timestamp = '' } = taskOf(id, store.get(id), 0).status ?? {};
    if (asked.status !== TaskState.TASK_STATE_UNSPECIFIED && state !== asked.status) continue;
    if (Date.parse(timestamp) >= (asked.statusTimestampAfter ?? 0)) matches.push({ id, place: `${timestamp}_${id}` });
  }

  const rest = matches
    .filter(({ place }) => !asked.pageToken || place < asked.pageToken)
    .sort((a, b) => (a.place < b.place ? 1 : -1));
  const page = rest.slice(0, asked.pageSize);
  return {
    tasks: page.map(({ id }) => {
      const task = taskOf(id, store.get(id), asked.historyLength);
      return asked.includeArtifacts ? task : { ...task, artifacts: [] };
    }),
    nextPageToken: rest.length > page.length ? (page.at(-1)?.place ?? '') : '',
    pageSize: asked.pageSize,
    totalSize: matches.length,
  };
}

async function* taskIds(store: RunStore, caller: string | undefined, contextId: string): AsyncGenerator<string> {
  let cursor: number | undefined;
  for (let read = 0; read < RUNS_IN_REACH; read += RUNS_AT_A_TIME) {
    const { runs, next } = store.list({ limit: RUNS_AT_A_TIME, cursor, caller });
    for (const { id, source, conversation } of runs)
      if (source === SOURCE && (!contextId || conversation === conversationFor(contextId))) yield id;
    if (next === undefined) return;
    cursor = next;
    await letOthersRun();
  }
}
