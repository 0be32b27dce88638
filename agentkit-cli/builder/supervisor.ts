import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { builderFolder, builtFolder, namesIn, recordFolder } from '../../client/builder/places.ts';
import { readRecord, updateRecord } from '../../client/builder/record.ts';
import { waitForLock } from '../../client/os/lock.ts';
import { messageOf } from '../../domain/errors.ts';
import { sessionStore } from '../../worker/builder/session.ts';
import { removeOldUploads } from '../../worker/builder/uploads.ts';
import { untilAborted } from '../hosting.ts';
import { keepTrying } from '../keep-trying.ts';
import { deleteBuilt, hostBuilt, hostSession, type Site } from './duties.ts';
import { doJob } from './jobs.ts';

const LOOK_EVERY_MS = 500;
/** A session stays for the next message, and for the last words of its run's workflow. It holds no engine meanwhile. */
const LINGER_MS = 60_000;

type Duty = (signal: AbortSignal) => Promise<void>;

/** Makes what runs in this manager match the built agents' records, until it stops. A second manager waits its turn. */
export async function superviseBuilt(site: Site): Promise<void> {
  const { stopping } = site.premises;
  const { builder } = site.manager;
  const lock = await waitForLock(join(builderFolder(), 'lock'), { signal: stopping }).catch(() => undefined);
  if (!lock) return;
  removeOldUploads();
  const supervisor = new Supervisor(site);
  const look = (): void => supervisor.look();
  const timer = setInterval(look, LOOK_EVERY_MS);
  builder.on('wish', look);
  look();
  await untilAborted(stopping);
  clearInterval(timer);
  builder.off('wish', look);
  await supervisor.stop();
  lock.release();
}

class Supervisor {
  /** By "<name> <kind>". A duty with a new `version` begins when the old one has stopped. */
  private readonly underWay = new Map<string, { version: unknown; stop: AbortController; done: Promise<void> }>();
  private readonly sessionBusyAt = new Map<string, number>();
  private readonly complaints = new Map<string, string>();
  private readonly site: Site;

  constructor(site: Site) {
    this.site = site;
  }

  look(): void {
    const names = [...namesIn(recordFolder()), ...[...this.underWay.keys()].map((key) => key.replace(/ .*/, ''))];
    for (const name of new Set(names)) {
      try {
        this.tend(name);
      } catch (error) {
        this.complain(name, error);
      }
    }
  }

  async stop(): Promise<void> {
    for (const { stop } of this.underWay.values()) stop.abort();
    await Promise.all([...this.underWay.values()].map(({ done }) => done));
  }

  private tend(name: string): void {
    const { site } = this;
    const { session, started, generation, lastStartedAt, job, deleting, hosted = false } = readRecord(name);
    const alive = !deleting && existsSync(builtFolder(name));
    const talking = alive && session !== undefined && this.isInUse(session);
    const busy = [
      this.keep(`${name} session`, talking && ((signal) => hostSession(name, session, site, signal)), session),
      this.keep(
        `${name} agent`,
        alive && started && ((signal) => hostBuilt(name, site, signal)),
        `${lastStartedAt} ${generation}`,
      ),
      this.keep(`${name} job`, alive && job && ((signal) => doJob(name, job, site, signal)), job?.id),
    ];
    if (alive && hosted !== this.underWay.has(`${name} agent`)) updateRecord(name, { hosted: !hosted });
    this.keep(`${name} deletion`, deleting && !busy.includes(true) && ((signal) => deleteBuilt(name, site, signal)));
  }

  private isInUse(session: string): boolean {
    if (sessionStore(session).countOpen() > 0) this.sessionBusyAt.set(session, Date.now());
    return Date.now() - (this.sessionBusyAt.get(session) ?? 0) < LINGER_MS;
  }

  /** Starts or stops a duty. True while one is under way. */
  private keep(key: string, duty: Duty | false | undefined, version?: unknown): boolean {
    const current = this.underWay.get(key);
    if (current && (!duty || current.version !== version)) current.stop.abort();
    if (current || !duty) return current !== undefined;
    const stop = new AbortController();
    const done = this.persist(key, duty, stop.signal).then(() => void this.underWay.delete(key));
    this.underWay.set(key, { version, stop, done });
    return true;
  }

  private persist(key: string, duty: Duty, signal: AbortSignal): Promise<void> {
    const complain = (error: unknown): void => {
      if (!signal.aborted) this.complain(key, error);
    };
    return keepTrying(signal, () => duty(signal), complain);
  }

  private complain(about: string, error: unknown): void {
    if (this.complaints.get(about) !== messageOf(error)) this.site.log.warn(`built/${about}: ${messageOf(error)}`);
    this.complaints.set(about, messageOf(error));
  }
}
