import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import { createMask } from '../../domain/agent/mask.ts';
import { type AgentProfile, PRESENCE_RENEWED_MS, type Presence } from '../../domain/agent/presence.ts';
import { clip } from '../../domain/text.ts';
import { digest } from '../digest.ts';
import { privateFolder } from '../home.ts';
import { readJson } from '../os/json-file.ts';
import { isLocked } from '../os/lock.ts';
import type { Temporal } from '../temporal/connect.ts';
import { discardRun, postMemo } from '../temporal/memo-record.ts';
import type { Agent } from './load.ts';

const PRESENCE_WORKFLOW = 'agentPresence';
const PREFIX = 'agentkit/presence/';

export function profileOf({ spec, secrets }: Agent): AgentProfile {
  const [title = '', role = '', description = ''] = createMask(secrets)([spec.title, spec.role, spec.description]).map(
    (text) => clip(text, 1000),
  );
  const triggers = spec.triggers.map(({ label, kind }) => ({ label, kind, next: [] }));
  return { name: spec.name, title, role, description, engine: spec.engine, triggers };
}

/** The record for this home's processes. The resident holds the lock, so a kill shows at once. */
export function presenceFiles(stateFolder: string): { record: string; lock: string } {
  return { record: join(stateFolder, 'presence.json'), lock: join(stateFolder, 'presence.lock') };
}

/** The record for other hosts. An agent that has been gone for 30 days drops off the list. */
export function publishPresence(client: Client, presence: Presence): Promise<string> {
  // The details may quote a rule.
  const memo = { presence: { ...presence, problem: presence.problem && 'Its agent.yaml has a broken edit.' } };
  return postMemo(client, { type: PRESENCE_WORKFLOW, id: PREFIX + presence.name, keptFor: '30 days' }, memo);
}

export function discardPresence(client: Client, name: string, runId: string): Promise<void> {
  return discardRun(client, PREFIX + name, runId);
}

export async function publishedPresences(client: Client): Promise<Presence[]> {
  const found: Presence[] = [];
  const query = `WorkflowType = '${PRESENCE_WORKFLOW}' AND ExecutionStatus = 'Running'`;
  for await (const { workflowId, memo, startTime } of client.workflow.list({ query })) {
    const presence = memo?.presence as Presence | null | undefined;
    if (!presence || PREFIX + presence.name !== workflowId) continue;
    const fresh = Date.now() - startTime.getTime() < 2 * PRESENCE_RENEWED_MS;
    found.push({ ...presence, online: presence.online && fresh });
  }
  return found;
}

export function managerLockPath({ address, namespace }: Temporal): string {
  return join(privateFolder(), `manager.${digest(address, namespace).slice(0, 8)}.lock`);
}

/** Whether a manager of this home shows the namespace's cards. */
export function isManagerUp(temporal: Temporal): boolean {
  return isLocked(managerLockPath(temporal), { shared: true });
}

/** Beside the manager's lock, and written by its holder. */
export function remoteAddressPath(temporal: Temporal): string {
  return `${managerLockPath(temporal)}.json`;
}

/** Where other devices reach this home's manager, while it is up with `--remote`. */
export function remoteAddress(temporal: Temporal): string | undefined {
  return isManagerUp(temporal) ? readJson<{ url?: string }>(remoteAddressPath(temporal))?.url : undefined;
}
