import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CardPage } from '../domain/cards/filter.ts';
import type { Sandbox } from '../harness/sandbox.ts';
import { type Figure, formatted, median, timed, under } from './figure.ts';
import { ASKS_FIRST, NotesAgent } from './notes-agent.ts';
import { megabytes, partsOf } from './process-use.ts';
import { scaled } from './scale.ts';
import { seedCards } from './seed-cards.ts';

const WAITING_RUNS = 5;
const REQUESTS = 41;
/** Past the time in which the Inbox reads new cards a second time. */
const SETTLE_MS = 3000;

/** What thousands of pending cards cost while they wait, and how fast they are found. */
export async function cards(sandbox: Sandbox): Promise<Figure[]> {
  const agent = new NotesAgent(sandbox, ASKS_FIRST);
  const server = await sandbox.serve(agent.folder);
  const seeded = await seedCards(sandbox, agent.name, scaled(5000));
  // A seeded card never had an engine, so only these can show that one is given up.
  for (let run = 0; run < WAITING_RUNS; run++) await agent.ask(server, `note ${run}`);
  await sleep(SETTLE_MS);

  const all = seeded.length + WAITING_RUNS;
  const refunds = seeded.filter(({ description }) => description.includes('refund')).length;
  const list = (query: string, total: number): Promise<number> =>
    timed(async () => {
      const { body } = await server.get<CardPage>(`/api/cards?status=pending${query}`);
      assert.deepEqual([body.total, body.cards.length], [total, Math.min(total, 50)]);
    });
  const first = await list('', all);
  const [lists, searches]: [number[], number[]] = [[], []];
  for (let request = 0; request < REQUESTS; request++) {
    lists.push(await list('', all));
    searches.push(await list('&q=REFUN+ticket', refunds));
  }

  const many = `${formatted(seeded.length)} pending cards`;
  return [
    under(`List ${many}, ms`, median(lists), 50, 1),
    { name: '  the first time, which builds the index', ours: formatted(first) },
    under('Search them, ms', median(searches), 50, 1),
    ...(process.platform === 'linux' ? holdings(sandbox) : []),
  ];
}

function holdings(sandbox: Sandbox): Figure[] {
  const parts = partsOf(sandbox);
  const engines = parts['Claude Code'].length;
  return [
    { name: 'Engine processes alive', ours: String(engines), target: { text: 'none', met: engines === 0 } },
    under('Memory in all, MB', megabytes(Object.values(parts).flat()), 900),
    ...(['agentkit', 'Temporal'] as const).map((name) => ({
      name: `  in ${name}`,
      ours: formatted(megabytes(parts[name])),
    })),
  ];
}
