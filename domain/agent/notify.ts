import * as z from 'zod';
import { PRIORITIES, type Priority } from '../cards/card.ts';
import { duration, parseDuration } from '../duration.ts';
import { blankable, httpUrl, isOff, listOf, matching, refuse, scalar } from './fields.ts';
import { secret } from './trigger-options.ts';
import { hasVariable } from './variables.ts';

export const SERVICES = ['slack', 'discord', 'ntfy', 'webhook'] as const;
export type Service = (typeof SERVICES)[number];

/** `url`, `secret` and `token` must never be logged or stored. */
export interface Channel {
  service: Service;
  url: string;
  secret?: string;
  token?: string;
  priority: Priority;
  /** 0 for no reminder. */
  remindBefore: number;
  spacing: number;
  link?: string;
}

const ONE_SERVICE = 'Write one of slack, discord, ntfy or webhook, such as - slack: "${SLACK_WEBHOOK_URL}".';

const priority = scalar(
  (value) => PRIORITIES.find((known) => known === value.trim()),
  'Write low, medium, high or urgent.',
  'low',
).meta({ enum: [...PRIORITIES] });
const remindBefore = scalar(
  (value) => (isOff(value) ? 0 : parseDuration(value)),
  'Write how long before a card expires, such as 2h, or false for no reminder.',
  0,
).meta({ type: ['string', 'boolean'] });
const topicUrl = httpUrl.refine(
  (url) => hasVariable(url) || /\/[\w-]{1,64}$/.test(URL.parse(url)?.pathname ?? ''),
  'End the URL with the topic, as in https://ntfy.sh/my-topic.',
);
const link = httpUrl.refine(
  (url) => /^[^\s?#@<>|]{1,300}$/.test(url),
  "Write the address of the agent's page alone, such as https://agent.example.com.",
);

// The addresses are not blankable: one that is blank by accident must not switch its channel off in silence.
const writtenChannel = z.strictObject(
  {
    slack: httpUrl.optional().describe('The URL of a Slack incoming webhook.'),
    discord: httpUrl.optional().describe('The URL of a Discord webhook.'),
    ntfy: topicUrl.optional().describe('The URL of an ntfy topic.'),
    webhook: httpUrl.optional().describe('A URL that takes JSON, signed with secret.'),
    secret: secret.optional().describe('For webhook: signs each message, as Standard Webhooks describes.'),
    token: blankable(matching(/^[!-~]+$/, 'Write the token alone, with no spaces.').optional()).describe(
      'For ntfy or webhook: sent as a bearer token.',
    ),
    priority: blankable(priority.default('low')).describe('Cards below this priority are not sent.'),
    remindBefore: blankable(remindBefore.prefault('1h')).describe('Reminds you this long before a card expires.'),
    spacing: blankable(duration.prefault('30s')).describe('The least time between two messages.'),
    link: blankable(link.optional()).describe("The page's public address. By default, AGENTKIT_PUBLIC_URL or its own."),
  },
  ONE_SERVICE,
);

export const notify = z.preprocess(
  (value) => (isOff(value) ? [] : value),
  listOf(writtenChannel.transform(toChannel), ONE_SERVICE).superRefine((channels, context) => {
    for (const [index, { url }] of channels.entries()) {
      if (url && channels.findIndex((other) => other.url === url) < index)
        context.addIssue({ code: 'custom', path: [index], message: 'An earlier channel has this URL. Remove one.' });
    }
  }),
);

function toChannel(written: z.output<typeof writtenChannel>, context: z.core.$RefinementCtx): Channel {
  // After a misspelt key, a missing service or secret is the same mistake again.
  if (context.issues.length > 0) return z.NEVER;
  const [service, another] = SERVICES.filter((name) => written[name] !== undefined);
  if (!service) return refuse(context, ONE_SERVICE);
  if (another) return refuse(context, 'Give each service a list item of its own, with "- " before it.', another);
  const { secret, token, priority, remindBefore, spacing, link } = written;
  if (service === 'webhook' && !secret)
    return refuse(context, 'Add secret: "${NOTIFY_SECRET}", so that the receiver can tell who sent a message.');
  if (service !== 'webhook' && secret) return refuse(context, 'Only webhook takes a secret. Remove it.', 'secret');
  if (token && (service === 'slack' || service === 'discord'))
    return refuse(context, 'Only ntfy and webhook take a token. Remove it.', 'token');
  return { service, url: written[service] ?? '', secret, token, priority, remindBefore, spacing, link };
}
