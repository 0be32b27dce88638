import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, Page } from 'playwright-core';
import { connect } from '../client/temporal/connect.ts';
import { CARD_WORKFLOW, type Card, cardWorkflowOptions } from '../domain/cards/card.ts';
import { launchChromium } from '../harness/chromium.ts';
import type { Sandbox } from '../harness/sandbox.ts';
import { type Figure, formatted, median, timed, under } from './figure.ts';
import { ASKS_FIRST, NotesAgent } from './notes-agent.ts';
import { scaled } from './scale.ts';
import { seedCards, seedClosedCards } from './seed-cards.ts';

const OPENINGS = 7;
const NEW_CARDS = 21;
const PATIENCE_MS = 30 * 60 * 1000;

/** How soon a full Inbox can be used in Chromium, and how soon a new card shows in it. */
export async function pages(sandbox: Sandbox): Promise<Figure[]> {
  const closed = scaled(20_000);
  await seedClosedCards(sandbox, closed);
  const agent = new NotesAgent(sandbox, ASKS_FIRST);
  const { url } = await sandbox.serve(agent.folder);
  const { client, close } = await connect({ env: sandbox.env });
  const browser = await launchChromium();
  try {
    const pending = await seedCards(sandbox, agent.name, scaled(5000));

    const openings: number[] = [];
    let page: Page | undefined;
    for (let opening = 0; opening <= OPENINGS; opening++) {
      await page?.context().close();
      const blank = await signedIn(browser, url, sandbox.env.AGENTKIT_TOKEN ?? '');
      openings.push(await timed(() => openInbox(blank, url)));
      page = blank;
      await page.getByRole('link', { name: /^Expired \d/ }).waitFor({ timeout: PATIENCE_MS });
    }
    assert(page && pending[0]);
    assert.match(await page.title(), new RegExp(`^\\(${pending.length}\\)`));

    const arrivals: number[] = [];
    for (let index = 0; index < NEW_CARDS; index++) {
      const card: Card = {
        ...pending[0],
        id: `ap-new-${index}`,
        priority: 'urgent',
        createdAt: new Date().toISOString(),
      };
      const shown = drawn(page, `#row-${card.id}`);
      const start = (): Promise<unknown> => client.workflow.start(CARD_WORKFLOW, cardWorkflowOptions(card));
      arrivals.push(await timed(() => Promise.all([start(), shown])));
      // The server looks for changes at intervals, so a steady beat would always meet the same phase.
      await sleep(500 + Math.random() * 500);
    }

    const [first = Number.NaN, ...later] = openings;
    const size = `${formatted(pending.length)} pending and ${formatted(closed)} closed cards`;
    return [
      under(`Inbox usable with ${size}, ms`, median(later), 1000),
      { name: '  the first time, which takes in the seeded cards', ours: formatted(first) },
      under('A new card on an open page, ms', median(arrivals), 300),
      { name: `  the slowest of ${NEW_CARDS}`, ours: formatted(Math.max(...arrivals)) },
    ];
  } finally {
    await browser.close();
    await close();
  }
}

/** A blank page in a new profile, so nothing is cached. */
async function signedIn(browser: Browser, url: string, token: string): Promise<Page> {
  const storageState = {
    cookies: [],
    origins: [{ origin: url, localStorage: [{ name: 'agentkit.token', value: token }] }],
  };
  const context = await browser.newContext({ viewport: { width: 1360, height: 860 }, storageState });
  const page = await context.newPage();
  // Chromium is still setting the profile up, which is no part of opening a page.
  await sleep(1000);
  return page;
}

/** Usable means that the list is drawn, and that a key has opened a card with its buttons. */
async function openInbox(page: Page, url: string): Promise<void> {
  await page.goto(`${url}/inbox`, { waitUntil: 'commit' });
  await drawn(page, '.row');
  await page.keyboard.press('j');
  await drawn(page, '.card-actions');
}

/** Looks at every frame. A locator's own waiting backs off to half a second, which would be counted. */
function drawn(page: Page, selector: string): Promise<unknown> {
  return page.waitForFunction((wanted) => Reflect.get(globalThis, 'document').querySelector(wanted), selector);
}
