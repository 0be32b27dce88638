import { readAttachment } from '../../client/cards/attachments.ts';
import { Cards } from '../../client/cards/cards.ts';
import { Inbox } from '../../client/cards/inbox.ts';
import type { CardStatus, CardType } from '../../domain/cards/card.ts';
import { oneLine } from '../../domain/text.ts';
import { cardText } from '../card-text.ts';
import { localTime, print, printJson, printTable } from '../output.ts';
import { withTemporal } from '../start-up.ts';

interface ListOptions {
  status: CardStatus | 'all';
  type?: CardType;
  agent?: string;
  search?: string;
  limit: number;
  json?: boolean;
}

export async function list({ status, type, agent, search, limit, json }: ListOptions): Promise<void> {
  const filter = { status: status === 'all' ? undefined : status, type, agent, q: search };
  const { cards, total } = await withTemporal(({ client }) => new Inbox(client).list(filter, limit));
  const rows = cards.map((card) => [
    card.id,
    card.priority,
    card.status,
    card.agent,
    localTime(card.createdAt),
    oneLine(`${card.title}  ${card.description}`, 80),
  ]);
  if (json) printJson(cards);
  else if (total === 0) print('There are no such cards.');
  else printTable([['ID', 'PRIORITY', 'STATUS', 'AGENT', 'RAISED', 'CARD'], ...rows]);
  if (!json && total > cards.length) print(`…and ${total - cards.length} more. Raise --limit to see them.`);
}

export async function show(id: string, { json }: { json?: boolean }): Promise<void> {
  const card = await withTemporal(({ client }) => new Cards(client).get(id));
  if (json) printJson(card);
  else print(cardText(card));
}

export async function attachment(id: string, index: number): Promise<void> {
  const { content } = await withTemporal(async ({ client }) =>
    readAttachment(client, await new Cards(client).asMade(id), index),
  );
  if (process.stdout.isTTY) print(content.toString());
  else process.stdout.write(content);
}
