import { digest } from '../../client/digest.ts';
import { standardWebhook } from '../../client/standard-webhook.ts';
import type { Channel, Service } from '../../domain/agent/notify.ts';
import type { Priority } from '../../domain/cards/card.ts';
import type { Notice } from './due.ts';
import { linkTo, type Message, type Wording, worded } from './wording.ts';

const DISCORD_CHARACTERS = 2000;
const SUPPRESS_EMBEDS = 4;
/** ntfy makes an attachment of a message over 4,096 bytes, and phones' push services count its other fields too. */
const NTFY_BYTES = 3000;
const NTFY_PRIORITIES: Record<Priority, number> = { low: 2, medium: 3, high: 4, urgent: 5 };
const MOST_CARDS_A_WEBHOOK = 100;

/** A POST of JSON. Nothing that a model wrote is ever in its URL or its headers. */
export interface Post {
  url: string;
  body: string;
  headers?: Record<string, string>;
}

const POSTS: Record<Service, (channel: Channel, message: Message) => Post> = { slack, discord, ntfy, webhook };

export function postFor(channel: Channel, message: Message): Post {
  return POSTS[channel.service](channel, message);
}

/** People are given a count of the cards that do not fit. A program needs each one, so its rest goes in the next message. */
export function oneMessageOf(notices: Notice[], { service }: Channel): Notice[] {
  return service === 'webhook' ? notices.slice(0, MOST_CARDS_A_WEBHOOK) : notices;
}

/** Ten entries stay within Slack's 50 blocks, and each within its 3,000 characters even if all of it is escaped. */
function slack({ url }: Channel, message: Message): Post {
  const escaped = (text: string): string =>
    text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const plain = (text: string): object => ({ type: 'section', text: { type: 'plain_text', text, emoji: false } });
  const small = (text: string): object => ({ type: 'context', elements: [{ type: 'mrkdwn', text }] });
  const body = worded(message, ({ headline, entries, rest }) => ({
    text: headline,
    unfurl_links: false,
    unfurl_media: false,
    blocks: [
      plain(headline),
      ...entries.flatMap(({ text, facts, url }) => [
        plain(escaped(text) || '…'),
        small(url ? `<${escaped(url)}|Open the card> (${facts})` : facts),
      ]),
      ...(rest ? [small(escaped(rest))] : []),
    ],
  }));
  return { url, body: JSON.stringify(body) };
}

function discord({ url }: Channel, message: Message): Post {
  // Inside a code span Discord reads no Markdown, links or mentions, and only a backtick ends one.
  const asCode = (text: string): string => `\`${text.replaceAll('`', "'")} \``;
  const content = worded(
    message,
    (wording) => `**${wording.headline}**\n\n${asLines(wording, asCode)}`,
    (text) => text.length <= DISCORD_CHARACTERS,
  );
  return { url, body: JSON.stringify({ content, allowed_mentions: { parse: [] }, flags: SUPPRESS_EMBEDS }) };
}

/** As JSON, which ntfy takes only at its root. Its other way of publishing puts the title in a header. */
function ntfy({ url }: Channel, message: Message): Post {
  const [first, second] = message.notices;
  const root = new URL(url);
  const topic = root.pathname.split('/').at(-1) ?? '';
  root.pathname = root.pathname.slice(0, -topic.length);
  const priority = first && NTFY_PRIORITIES[first.card.priority];
  const click = linkTo(message.page, second ? undefined : first?.card);
  const body = worded(
    message,
    (wording) => JSON.stringify({ topic, title: wording.headline, message: asLines(wording, String), priority, click }),
    (json) => Buffer.byteLength(json) <= NTFY_BYTES,
  );
  return { url: root.href, body };
}

function webhook({ url, secret = '' }: Channel, { agent, notices, page }: Message): Post {
  const now = new Date();
  const cards = notices.map(({ card, reminder }) => {
    const { id, run, type, priority, title, description, tool, createdAt, expiresAt } = card;
    return {
      id,
      run,
      type,
      priority,
      title,
      description,
      tool,
      createdAt,
      expiresAt,
      reminder,
      url: linkTo(page, card),
    };
  });
  const body = JSON.stringify({ type: 'cards.pending', timestamp: now.toISOString(), data: { agent, cards } });
  // The same on a retry, so that the receiver can drop a repeat.
  const id = `msg_${digest(cards.map((card) => [card.id, card.reminder]))}`;
  const headers = {
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
    'webhook-signature': standardWebhook(secret).sign(id, now, body),
  };
  return { url, body, headers };
}

function asLines({ entries, rest }: Wording, quote: (text: string) => string): string {
  const paragraphs = entries.map(({ text, facts, url }) => `${quote(text)}\n${url ? `${url} (${facts})` : facts}`);
  return [...paragraphs, ...(rest ? [rest] : [])].join('\n\n');
}
