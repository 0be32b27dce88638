import type { Channel } from '../../domain/agent/notify.ts';
import { type CardHeader, PRIORITIES } from '../../domain/cards/card.ts';

const LONGEST_GATHERING_MS = 3 * 60 * 1000;

/** What a channel has been told of each pending card. `last` means that no reminder is to follow. */
export type Told = Record<string, 'first' | 'last'>;

export interface Notice {
  card: CardHeader;
  reminder: boolean;
}

/** The notices that a channel is owed, in the order of `pending`. */
export function owedNotices(pending: CardHeader[], channel: Channel, told: Told, now: number): Notice[] {
  const cards = pending.filter((card) => concerns(card, channel) && expiryOf(card) > now);
  const toRemindBy = (time: number, card: CardHeader): boolean =>
    told[card.id] === 'first' && remindAt(card, channel) <= time;
  const isReminding = cards.some((card) => toRemindBy(now, card));
  return cards.flatMap((card): Notice[] => {
    if (!told[card.id]) return [{ card, reminder: false }];
    // Cards that came as one burst expire a little apart, and get one reminder.
    return isReminding && toRemindBy(now + gatheringMs(card), card) ? [{ card, reminder: true }] : [];
  });
}

/** Whether the notices can wait for the rest of their burst. */
export function canWait(notices: Notice[], now: number): boolean {
  return notices.every(({ card, reminder }) => !reminder && now < Date.parse(card.createdAt) + gatheringMs(card));
}

/** What the channel knows once `sent` has arrived. Cards that are no longer pending are forgotten. */
export function toldAfter(sent: Notice[], pending: CardHeader[], channel: Channel, before: Told, now: number): Told {
  const told: Told = Object.fromEntries(pending.flatMap(({ id }) => (before[id] ? [[id, before[id]]] : [])));
  for (const { card, reminder } of sent) told[card.id] = reminder || remindAt(card, channel) <= now ? 'last' : 'first';
  return told;
}

export function nextReminder(pending: CardHeader[], channel: Channel, told: Told): number {
  return pending
    .filter((card) => concerns(card, channel) && told[card.id] === 'first')
    .reduce((soonest, card) => Math.min(soonest, remindAt(card, channel)), Number.POSITIVE_INFINITY);
}

export function concerns(card: CardHeader, channel: Channel): boolean {
  return PRIORITIES.indexOf(card.priority) >= PRIORITIES.indexOf(channel.priority);
}

/** Never in the first half of a card's life, or a short-lived card's reminder would come with its first message. */
function remindAt(card: CardHeader, { remindBefore }: Channel): number {
  return remindBefore ? expiryOf(card) - Math.min(remindBefore, lifeOf(card) / 2) : Number.POSITIVE_INFINITY;
}

function gatheringMs(card: CardHeader): number {
  return Math.min(LONGEST_GATHERING_MS, lifeOf(card) / 4);
}

function lifeOf(card: CardHeader): number {
  return expiryOf(card) - Date.parse(card.createdAt);
}

function expiryOf({ expiresAt }: CardHeader): number {
  return expiresAt === undefined ? Number.POSITIVE_INFINITY : Date.parse(expiresAt);
}
