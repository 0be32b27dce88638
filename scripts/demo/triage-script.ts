import type { Asked, Reply } from '../../harness/scripted-model.ts';

interface Ticket {
  subject: string;
  label?: string;
  team?: string;
  draft?: string;
}

const ROUTES = [
  { about: /sign-in/i, label: 'security', team: 'security' },
  { about: /charge|invoice|refund/i, label: 'billing', team: 'billing' },
  { about: /fail|error/i, label: 'bug', team: 'engineering' },
];
const ANYTHING_ELSE = { label: 'question', team: 'support' };
const ONLY_NUMBERS = 'The scripted model understands only a ticket\'s number, as in "Triage ticket 102".';

/** Stands in for the model in the demo: it follows the example's instructions by keyword, one ticket a run. */
export function triageScript({ step, input, results, message }: Asked): Reply | undefined {
  const number = Number(/\d+/.exec(input)?.[0]);
  const problem = Number.isNaN(number) ? ONLY_NUMBERS : results.find(({ isError }) => isError)?.text;
  const answers = results.map(({ text }) => text);
  if (step === 'plan') return 'Read the ticket, look for a help article, route the ticket and draft a reply.';
  if (step === 'act' && message.includes('have been settled')) return afterAnswer(number, message);
  if (step === 'act') return problem ?? act(number, answers);
  if (step === 'check') return problem ? verdict(problem) : check(number, answers);
  return undefined;
}

function act(number: number, [read, found, routed, saved, asked]: string[]): Reply {
  if (!read) return call('read_ticket', { number });
  const { subject }: Ticket = JSON.parse(read);
  if (!found) return call('search_help', { query: subject });
  const { label, team } = ROUTES.find(({ about }) => about.test(subject)) ?? ANYTHING_ELSE;
  if (!routed) return call('route_ticket', { number, label, team });
  const [article]: { text: string }[] = JSON.parse(found);
  const text = article?.text ?? `We have passed your ticket to our ${team} team.`;
  if (!saved) return call('save_draft', { number, text });
  if (label === 'question' && article)
    return asked
      ? `Ticket ${number} (${subject}): the reply waits for your approval.`
      : call('send_reply', { number, text });
  return `Ticket ${number} (${subject}): labelled ${label}, routed to ${team}. Draft, not sent:\n${text}`;
}

function afterAnswer(number: number, message: string): Reply {
  const fate = message.includes('was sent to') ? 'The reply was sent.' : 'The reply stays a draft.';
  return `Ticket ${number}: labelled question, routed to support. ${fate}`;
}

function check(number: number, [read]: string[]): Reply {
  if (!read) return call('read_ticket', { number });
  const { label, team, draft }: Ticket = JSON.parse(read);
  return verdict(label && team && draft ? '' : `Ticket ${number} lacks a label, a team or a draft.`);
}

function call(tool: string, input: object): Reply {
  return { calls: [{ tool: `mcp__desk__${tool}`, input }] };
}

function verdict(remaining: string): Reply {
  return JSON.stringify({ done: !remaining, remaining });
}
