import prettyMs from 'pretty-ms';
import type { CardHeader } from '../../domain/cards/card.ts';
import { oneLine, plural, withoutControls } from '../../domain/text.ts';
import type { Notice } from './due.ts';

const MOST_SHOWN = 10;

export interface Message {
  agent: string;
  /** At least one, the most urgent first. */
  notices: Notice[];
  /** The address of the page that has the Inbox, if there is one. */
  page: string | undefined;
}

/** A message as people read it. Only an entry's `text` was written by a model. */
export interface Wording {
  headline: string;
  entries: { text: string; facts: string; url: string | undefined }[];
  /** Stands for the cards that are not shown. */
  rest: string | undefined;
}

/** The fullest wording whose rendering fits. */
export function worded<T>(
  message: Message,
  render: (wording: Wording) => T,
  fits: (rendered: T) => boolean = () => true,
): T {
  for (let shown = Math.min(message.notices.length, MOST_SHOWN); ; shown--) {
    const rendered = render(wordingOf(message, shown));
    if (shown === 0 || fits(rendered)) return rendered;
  }
}

/** To the card, or with no card to the Inbox. */
export function linkTo(page: string | undefined, card?: CardHeader): string | undefined {
  return page && `${page.replace(/\/+$/, '')}/inbox${card ? `/${card.id}` : ''}`;
}

function wordingOf({ agent, notices, page }: Message, shown: number): Wording {
  const reminders = notices.filter(({ reminder }) => reminder).length;
  const counts = [
    reminders < notices.length && plural(notices.length - reminders, 'new card'),
    reminders > 0 && `${plural(reminders, 'card')} about to expire`,
  ];
  const hidden = notices.length - shown;
  return {
    headline: `${agent}: ${counts.filter(Boolean).join(', ')}`,
    entries: notices.slice(0, shown).map(({ card }) => ({
      text: [inert(card.title, 200), inert(card.description, notices.length > 1 ? 80 : 300)]
        .filter(Boolean)
        .join(' — '),
      facts: factsOf(card, page),
      url: linkTo(page, card),
    })),
    rest: hidden > 0 ? `And ${hidden} more: ${linkTo(page) ?? 'agentkit inbox'}` : undefined,
  };
}

function factsOf({ id, priority, expiresAt }: CardHeader, page: string | undefined): string {
  const left =
    expiresAt &&
    prettyMs(Math.max(1000, Date.parse(expiresAt) - Date.now()), { unitCount: 2, secondsDecimalDigits: 0 });
  return [priority, left && `expires in ${left}`, !page && `agentkit inbox show ${id}`].filter(Boolean).join(', ');
}

/** One line, so that it cannot pose as one of ours, in which an app finds no URL to make a link of. */
function inert(text: string, limit: number): string {
  return oneLine(withoutControls(text).replaceAll('://', '[:]//'), limit);
}
