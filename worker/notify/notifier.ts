import { join } from 'node:path';
import type { Client } from '@temporalio/client';
import { Inbox } from '../../client/cards/inbox.ts';
import { digest } from '../../client/digest.ts';
import type { CardHeader } from '../../domain/cards/card.ts';
import type { AgentEvents, Host } from '../host.ts';
import type { LiveAgent } from '../live-agent.ts';
import type { Log } from '../log.ts';
import { Courier, type Surroundings } from './courier.ts';

const TICK_MS = 1000;

export interface NotifierOptions {
  live: LiveAgent;
  host: Host;
  events: AgentEvents;
  client: Client;
  page(): string | undefined;
  log: Log;
}

/** Keeps a courier for each channel that agent.yaml has now. Only the holder of the folder's lock may call this. */
export function startNotifier({ live, host, events, client, page, log }: NotifierOptions): { stop(): Promise<void> } {
  const { name: agent } = live.current.spec;
  const inbox = new Inbox(client);
  const surroundings: Surroundings = {
    agent,
    pending: async () => (await inbox.list({ status: 'pending', agent }, Number.POSITIVE_INFINITY)).cards,
    isWorkingOn: (run) => host.backlog().working.includes(run),
    page,
    log,
  };
  let couriers = new Map<string, Courier>();

  const expect = (card: CardHeader): void => {
    for (const courier of couriers.values()) courier.expect(card);
  };
  events.on('alert', expect).on('run', (_run, event) => event.type === 'card_opened' && expect(event.card));

  const timer = setInterval(() => {
    const { spec, stateFolder } = live.current;
    const before = couriers;
    couriers = new Map();
    for (const [index, channel] of spec.notify.entries()) {
      // By its address and not its place, so that reordering the list sends nothing again.
      const file = join(stateFolder, 'notify', `${digest(channel.url)}.json`);
      const courier = before.get(file) ?? new Courier(channel, file, surroundings);
      couriers.set(file, courier);
      courier.tick(channel, `notify[${index}] (${channel.service})`);
    }
    for (const [file, courier] of before) if (!couriers.has(file)) courier.stop();
  }, TICK_MS);

  return {
    async stop() {
      clearInterval(timer);
      for (const courier of couriers.values()) courier.stop();
      await Promise.allSettled([...couriers.values()].map(({ sending }) => sending));
    },
  };
}
