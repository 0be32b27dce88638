import { hostname } from 'node:os';
import type { Client } from '@temporalio/client';
import { limits } from '../../domain/agent/limits.ts';
import type { Presence } from '../../domain/agent/presence.ts';
import { messageOf } from '../../domain/errors.ts';
import { readJson } from '../os/json-file.ts';
import { isLocked } from '../os/lock.ts';
import { RunCatalog } from '../runs/catalog.ts';
import { Runs } from '../runs/runs.ts';
import { RunStore } from '../runs/store.ts';
import { outageOf, pauseOn } from './holds.ts';
import type { KnownAgent } from './known.ts';
import { type Agent, loadAgent } from './load.ts';
import { presenceFiles, profileOf } from './presence.ts';
import { recentUsage } from './usage.ts';

/** An agent of this home, seen through its folder. It may be offline, lack its variables here, or have a broken file. */
export class LocalAgent {
  readonly runs: Runs;
  readonly catalog: RunCatalog;
  readonly known: KnownAgent;

  constructor(known: KnownAgent, client: Client) {
    this.known = known;
    const { name, stateFolder } = known;
    const store = new RunStore(stateFolder);
    const spec = (): Pick<Agent['spec'], 'name' | 'limits'> => ({
      name,
      limits: this.load().agent?.spec.limits ?? limits.parse({}),
    });
    this.runs = new Runs(() => ({ spec: spec() }), store, client);
    this.catalog = new RunCatalog(name, store);
  }

  presence(): Presence {
    const { name, stateFolder } = this.known;
    const files = presenceFiles(stateFolder);
    const said = readJson<Presence>(files.record);
    const days = recentUsage(stateFolder);
    const paused = pauseOn(this.known);
    if (said && isLocked(files.lock, { shared: true })) {
      // The record trails by a second, and whoever has just paused or resumed must see it.
      const hold = paused ?? (said.hold?.kind === 'limit' ? said.hold : outageOf(this.known));
      return { ...said, online: true, days, hold };
    }

    const { agent, problem } = this.load();
    return {
      ...absent(name),
      ...(agent ? profileOf(agent) : said),
      name,
      url: undefined,
      online: false,
      lastSeen: said?.lastSeen ?? null,
      open: { working: 0, waiting: 0, queued: this.runs.store.countOpen() },
      hold: paused,
      problem,
      days,
    };
  }

  private load(): { agent?: Agent; problem?: string } {
    try {
      return { agent: loadAgent(this.known.folder) };
    } catch (error) {
      return { problem: messageOf(error) };
    }
  }
}

/** An agent on this host of which only the name is known. */
export function absent(name: string): Presence {
  const profile = { name, title: name, role: '', description: '', engine: '', triggers: [] };
  const open = { working: 0, waiting: 0, queued: 0 };
  return { ...profile, host: hostname(), online: false, lastSeen: null, open, days: [] };
}
