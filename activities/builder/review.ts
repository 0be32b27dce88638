import { join } from 'node:path';
import type { Agent } from '../../client/agent/load.ts';
import { builtNameOf, recordFolder } from '../../client/builder/places.ts';
import { readRecord } from '../../client/builder/record.ts';
import { digest } from '../../client/digest.ts';
import { readJson, writeJson } from '../../client/os/json-file.ts';
import type { Review, ReviewItem } from '../../domain/builder/view.ts';
import { ConflictError } from '../../domain/errors.ts';
import { reachOf } from './reach.ts';

export class UnseenError extends ConflictError {}

/** Stops whatever would run a built agent's commands, until its owner has seen them. Other agents pass. */
export function refuseUnseen(agent: Agent, itemsOf = reachOf): void {
  const review = reviewOf(agent, itemsOf);
  if (!review) return;
  throw new UnseenError(
    `Its build session wrote what you have not accepted yet: ${review.items.map(({ key }) => key).join('; ')}. Review it in the Built tab, or with "agentkit build --resume ${builtNameOf(agent)}".`,
  );
}

/** Null when there is nothing new to see. */
export function reviewOf(agent: Agent, itemsOf = reachOf): Review | null {
  const name = builtNameOf(agent);
  const record = name === undefined ? {} : readRecord(name);
  if (name === undefined || !record.session) return null;
  const seen = seenOf(name);
  const items = itemsOf(agent, record)
    .filter(({ key, text }) => seen.get(key) !== text)
    .map((item) => ({ ...item, before: seen.get(item.key) }));
  return items.length > 0 ? { digest: digest(items), items } : null;
}

export function markSeen(name: string, items: ReviewItem[]): void {
  const seen = seenOf(name);
  for (const { key, text } of items) seen.set(key, text);
  writeJson(seenPath(name), [...seen]);
}

function seenOf(name: string): Map<string, string> {
  return new Map(readJson<[string, string][]>(seenPath(name)));
}

function seenPath(name: string): string {
  return join(recordFolder(name), 'seen.json');
}
