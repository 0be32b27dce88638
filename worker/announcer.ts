import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { holdOn } from '../client/agent/holds.ts';
import type { Agent } from '../client/agent/load.ts';
import { discardPresence, presenceFiles, profileOf, publishPresence } from '../client/agent/presence.ts';
import { recentUsage } from '../client/agent/usage.ts';
import { writeJson } from '../client/os/json-file.ts';
import { waitForLock } from '../client/os/lock.ts';
import type { Temporal } from '../client/temporal/connect.ts';
import { createMask } from '../domain/agent/mask.ts';
import { type AgentProfile, PRESENCE_RENEWED_MS, type Presence } from '../domain/agent/presence.ts';
import { messageOf } from '../domain/errors.ts';
import type { Defer } from './clean-up.ts';
import type { LiveAgent } from './live-agent.ts';
import type { Log } from './log.ts';
import type { Backlog } from './scheduler.ts';
import { upcomingSlots } from './triggers/schedule-state.ts';

const LOOK_EVERY_MS = 1000;
const PUBLISH_AT_MOST_EVERY_MS = 3000;
/** Long, since a busy Temporal is only made busier by calls that are given up and made again. */
const PUBLISH_PATIENCE_MS = 15_000;
const FAREWELL_PATIENCE_MS = 3000;

export interface AnnouncerOptions {
  live: LiveAgent;
  temporal: Temporal;
  url: string | undefined;
  backlog(): Backlog;
  log: Log;
}

/** Keeps an agent's presence up to date. While nothing changes, it writes once a minute. */
export class Announcer {
  private state: unknown;
  private renewAt = 0;
  private unpublished: Presence | undefined;
  private publishing = Promise.resolve();
  private publishAt = 0;
  private published: string | undefined;
  private complaint: string | undefined;
  private readonly options: AnnouncerOptions;

  private constructor(options: AnnouncerOptions) {
    this.options = options;
  }

  static async start(options: AnnouncerOptions, defer: Defer): Promise<void> {
    const announcer = new Announcer(options);
    announcer.look(true);
    defer((await waitForLock(presenceFiles(options.live.current.stateFolder).lock)).release);
    const timer = setInterval(() => announcer.look(true), LOOK_EVERY_MS);
    defer(async () => {
      clearInterval(timer);
      announcer.look(false);
      await Promise.race([announcer.publishing, sleep(FAREWELL_PATIENCE_MS)]);
    });
  }

  private look(online: boolean): void {
    try {
      this.record(online);
    } catch (error) {
      this.complain(error);
    }
    const presence = this.unpublished;
    if (!presence || (online && Date.now() < this.publishAt)) return;
    this.unpublished = undefined;
    this.publishAt = Number.POSITIVE_INFINITY;
    this.publishing = this.publishing
      .then(() => this.publish(presence))
      .catch((error) => {
        this.unpublished ??= presence;
        this.complain(error);
      })
      .then(() => {
        this.publishAt = Date.now() + PUBLISH_AT_MOST_EVERY_MS;
      });
  }

  private record(online: boolean): void {
    const { live, backlog, temporal, url } = this.options;
    const agent = live.current;
    const { working, waiting, queued } = backlog();
    const open = { working: working.length, waiting, queued };
    const hold = holdOn(agent);
    const state = [agent, online, open, hold, live.problem, recentUsage(agent.stateFolder, 1)];
    if (Date.now() < this.renewAt && isDeepStrictEqual(state, this.state)) return;

    const profile = withNextTimes(agent);
    const presence: Presence = {
      ...profile,
      host: hostname(),
      url,
      online,
      lastSeen: new Date().toISOString(),
      open,
      hold,
      problem: createMask(agent.secrets)(live.problem?.message),
      days: recentUsage(agent.stateFolder),
    };
    writeJson(presenceFiles(agent.stateFolder).record, presence, { durable: false });
    this.state = state;
    const firings = profile.triggers.flatMap(({ next }) => next.map(Date.parse));
    this.renewAt = Math.min(Date.now() + PRESENCE_RENEWED_MS, ...firings);
    // No other host can reach the embedded server.
    if (!temporal.embedded) this.unpublished = { ...presence, url: process.env.AGENTKIT_PUBLIC_URL || url };
  }

  private publish(presence: Presence): Promise<void> {
    const { client } = this.options.temporal;
    return client.connection.withDeadline(Date.now() + PUBLISH_PATIENCE_MS, async () => {
      const replaced = this.published;
      this.published = await publishPresence(client, presence);
      if (replaced) await discardPresence(client, presence.name, replaced);
    });
  }

  private complain(error: unknown): void {
    if (messageOf(error) === this.complaint) return;
    this.complaint = messageOf(error);
    this.options.log.warn(`The Agents page may be out of date: ${this.complaint}`);
  }
}

function withNextTimes(agent: Agent): AgentProfile {
  const profile = profileOf(agent);
  const upcoming = new Map<string, number[]>();
  try {
    for (const { trigger, slots } of upcomingSlots(agent)) upcoming.set(trigger.label, slots);
  } catch {
    // A schedule whose state is damaged does not fire, and says so itself.
  }
  const timesOf = (label: string): string[] =>
    (upcoming.get(label) ?? []).filter(Number.isFinite).map((slot) => new Date(slot).toISOString());
  return { ...profile, triggers: profile.triggers.map((trigger) => ({ ...trigger, next: timesOf(trigger.label) })) };
}
