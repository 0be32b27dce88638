import { isDeepStrictEqual } from 'node:util';
import type { Client, WorkflowExecutionInfo } from '@temporalio/client';
import { CHECK_IN_MS } from '../../domain/report/check-in.ts';
import type { ReportRecord } from '../../domain/report/record.ts';
import { discardRun, postMemo } from '../temporal/memo-record.ts';
import { unlessGone } from '../temporal/unless.ts';

const RECORD_WORKFLOW = 'agentReport';
const PREFIX = 'agentkit/report/';
const LIST_PATIENCE_MS = 2000;
/** Temporal's lists trail events a little. */
const TRAIL_MS = 5000;

/** The manager's record of each agent that reports to it, in its own Temporal. */
export class ReportRecords {
  /** What this process knows better than a list would, and when it learnt it. */
  private readonly latest = new Map<string, { record: ReportRecord | undefined; at: number }>();
  private listed: ReportRecord[] = [];
  private readonly client: Client;

  constructor(client: Client) {
    this.client = client;
  }

  /** Last seen first. While Temporal is away, what it said last. */
  async list(): Promise<ReportRecord[]> {
    const listing = this.client.connection.withDeadline(Date.now() + LIST_PATIENCE_MS, () => this.listStored());
    this.listed = await listing.catch(() => this.listed);
    const records = new Map<string, ReportRecord | undefined>(this.listed.map((record) => [record.key, record]));
    for (const [key, { record, at }] of this.latest) {
      const stored = records.get(key);
      const isNewer = stored && record && record.lastSeen >= stored.lastSeen;
      if (isNewer || Date.now() - at < TRAIL_MS) records.set(key, record);
    }
    return [...records.values()].flatMap((record) => record ?? []).sort((a, b) => b.lastSeen.localeCompare(a.lastSeen));
  }

  async read(key: string): Promise<{ record: ReportRecord; runId: string } | undefined> {
    const found = await this.client.workflow
      .getHandle(PREFIX + key)
      .describe()
      .catch(unlessGone);
    const record = found?.status.name === 'RUNNING' && recordIn(found);
    return record ? { record, runId: found.runId } : undefined;
  }

  /** A check-in that brings nothing new is written only often enough to show the agent online after a restart. */
  async save(record: ReportRecord, before: Awaited<ReturnType<ReportRecords['read']>>): Promise<void> {
    const age = Date.parse(record.lastSeen) - Date.parse(before?.record.lastSeen ?? '');
    const asStored = JSON.parse(JSON.stringify({ ...record, lastSeen: before?.record.lastSeen }));
    if (!isDeepStrictEqual(asStored, before?.record) || age > 1.5 * CHECK_IN_MS) {
      await postMemo(this.client, { type: RECORD_WORKFLOW, id: PREFIX + record.key, keptFor: '365 days' }, { record });
      if (before) await discardRun(this.client, PREFIX + record.key, before.runId).catch(() => {});
    }
    this.latest.set(record.key, { record, at: Date.now() });
  }

  async remove(key: string): Promise<void> {
    await this.client.workflow
      .getHandle(PREFIX + key)
      .terminate('Forgotten by the owner.')
      .catch(unlessGone);
    this.latest.set(key, { record: undefined, at: Date.now() });
  }

  private async listStored(): Promise<ReportRecord[]> {
    const query = `WorkflowType = '${RECORD_WORKFLOW}' AND ExecutionStatus = 'Running'`;
    const workflows = await Array.fromAsync(this.client.workflow.list({ query }));
    return workflows.flatMap((workflow) => recordIn(workflow) ?? []);
  }
}

/** It must name its own workflow: whoever lacks the key can still copy a memo. */
function recordIn({ workflowId, memo }: Pick<WorkflowExecutionInfo, 'workflowId' | 'memo'>): ReportRecord | undefined {
  const record = memo?.record as ReportRecord | null | undefined;
  return record && PREFIX + record.key === workflowId ? record : undefined;
}
