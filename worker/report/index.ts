import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../domain/errors.ts';
import type { RunEvent } from '../../domain/run/events.ts';
import type { Defer } from '../clean-up.ts';
import type { AgentEvents } from '../host.ts';
import { Reporter, type ReporterOptions } from './reporter.ts';

const NEWS: RunEvent['type'][] = ['step_started', 'waiting', 'card_delivered', 'card_settled', 'card_outcome', 'end'];
const TICK_MS = 250;
/** The log has a card before Temporal lists it, so we keep looking for this long. */
const ALERT_FOR_MS = 2000;
const FIRST_RETRY_MS = 1000;
const FAREWELL_MS = 3000;

/** Checks in with the manager that agent.yaml names now, if any, until the caller cleans up. */
export function startReporting(
  options: ReporterOptions & { events: AgentEvents },
  defer: Defer,
): () => Reporter | undefined {
  const { live, events, log } = options;
  const stopping = new AbortController();
  const { signal } = stopping;
  let reporter: Reporter | undefined;
  let alertUntil = 0;
  let retry = { at: 0, afterMs: 0 };
  let lastWord = '';
  let wake = (): void => {};

  const alert = (): void => {
    alertUntil = Date.now() + ALERT_FOR_MS;
    wake();
  };
  events.on('alert', alert).on('run', (_run, { type }) => NEWS.includes(type) && alert());
  live.onChange(alert);

  const say = (level: 'info' | 'warn', word: string): void => {
    if (word !== lastWord) log[level](word);
    lastWord = word;
  };

  /** Gives the time until the next look. */
  const look = async (): Promise<number> => {
    const manager = live.current.spec.report;
    if (!isDeepStrictEqual(manager, reporter?.manager)) {
      reporter = undefined;
      retry = { at: 0, afterMs: 0 };
    }
    if (!manager) return Number.POSITIVE_INFINITY;
    if (Date.now() < retry.at) return retry.at - Date.now();
    const { origin } = new URL(manager.url);
    try {
      reporter ??= new Reporter(manager, options);
      const didCheckIn = await reporter.checkIn(true, signal);
      retry = { at: 0, afterMs: 0 };
      if (!didCheckIn) return Date.now() < alertUntil ? 0 : reporter.dueAt - Date.now();
      void reporter.sendFiles(signal);
      say(
        'info',
        reporter.sameTemporal
          ? `${origin} is on this Temporal, so it sees the agent already.`
          : `Reporting to ${origin}.`,
      );
      return 0;
    } catch (error) {
      if (signal.aborted) return 0;
      const afterMs = Math.min(retry.afterMs * 2 || FIRST_RETRY_MS, reporter?.everyMs ?? Number.POSITIVE_INFINITY);
      retry = { at: Date.now() + afterMs, afterMs };
      say('warn', `Cannot report to ${origin}, and will keep trying. ${messageOf(error) || Object(error).code}`);
      return afterMs;
    }
  };

  const looking = (async () => {
    while (!signal.aborted) {
      let timer: NodeJS.Timeout | undefined;
      const woken = Promise.withResolvers<void>();
      wake = woken.resolve;
      const pause = await look();
      if (Number.isFinite(pause)) timer = setTimeout(wake, pause);
      await Promise.all([woken.promise, sleep(TICK_MS, undefined, { signal }).catch(() => {})]);
      clearTimeout(timer);
    }
  })();

  defer(async () => {
    stopping.abort();
    wake();
    const patience = new AbortController();
    const timer = setTimeout(() => patience.abort(), FAREWELL_MS);
    const farewell = async (): Promise<void> => {
      await looking;
      while (await reporter?.checkIn(false, patience.signal));
      await reporter?.sendFiles(patience.signal);
    };
    // Whatever is left goes out at the next start.
    await Promise.race([
      farewell().catch(() => {}),
      new Promise((resolve) => patience.signal.addEventListener('abort', resolve)),
    ]);
    clearTimeout(timer);
  });
  return () => reporter;
}
