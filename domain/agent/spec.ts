import * as z from 'zod';
import { duration } from '../duration.ts';
import {
  blankable,
  httpUrl,
  isBlank,
  isOff,
  listOf,
  matching,
  onOrOff,
  scalar,
  section,
  text,
  wholeNumber,
} from './fields.ts';
import { interfaces } from './interfaces.ts';
import { limits } from './limits.ts';
import { loop } from './loop.ts';
import { AGENT_NAME } from './name.ts';
import { notify } from './notify.ts';
import { environment, tools } from './tools.ts';
import { triggers } from './triggers.ts';

export type { ToolServer } from './tools.ts';
export type { Trigger } from './triggers.ts';
export type AgentSpec = z.output<typeof agentSpec>;

const name = matching(
  AGENT_NAME,
  'Write 2 to 41 lower-case letters, digits or hyphens, starting with a letter, such as ticket-triage.',
);
const goal = scalar(
  (value) => value.trim() || undefined,
  'Write what the agent must achieve, as text. Put it in quotes if it has ": " in it.',
);
export const engine = matching(/^(claude|codex|muse|acp:[a-z0-9-]+)$/, 'Write claude, codex, muse or acp:<name>.');

// YAML reads `title: [WIP]` as a list.
const caption = z.preprocess((value) => (Array.isArray(value) ? value.join(',') : value), blankable(text.default('')));

const rules = z
  .preprocess(
    (value) => (isBlank(value) || Array.isArray(value) ? value : [value]),
    listOf(
      scalar((rule) => rule.trim() || undefined, 'Write a rule, such as Read or "Bash(git status:*)".'),
      'Write a list of rules.',
    ),
  )
  .meta({ type: ['array', 'string'] });

const report = z
  .preprocess(
    (value) => (isOff(value) ? undefined : value),
    section(
      {
        url: blankable(httpUrl.optional()).describe("The manager's address. AGENTKIT_REPORT_URL wins."),
        token: blankable(text.optional()).describe('A reporter token. AGENTKIT_REPORT_TOKEN wins.'),
        cert: blankable(text.optional()).describe("Its certificate's SHA-256 fingerprint. AGENTKIT_REPORT_CERT wins."),
      },
      'Write url, token and cert under it.',
    ),
  )
  .transform(({ url, ...credentials }) => (url ? { url, ...credentials } : undefined))
  .optional();

/** The keys of `agent.yaml`. `parseAgentFile` adds variables, line numbers and the checks that span keys. */
export const agentSpec = z
  .strictObject({
    name: name.describe("The agent's identity: 2 to 41 lower-case letters, digits or hyphens."),
    title: caption.describe('The name that people see. By default, the name.'),
    description: caption.describe('What the agent does, for people and other agents.'),
    role: caption.describe('A few words shown beside its name.'),
    goal: goal.describe('What every run must achieve. The check step judges the result against it.'),
    instructions: blankable(text.default('')).describe('How to do the job: a .md or .txt file, or the text itself.'),
    engine: blankable(engine.default('claude')).describe(
      'The CLI that does the work: claude, codex, muse or acp:<name>.',
    ),
    model: blankable(text.optional()).describe('Passed to the engine as it is.'),
    workdir: blankable(text.default('./work')).describe('The folder in which the agent works.'),
    concurrency: blankable(wholeNumber(1, 100).default(1)).describe('How many runs may work at once.'),
    env: environment.meta({
      description: 'Extra variables for the engine: a map, or a list of names to pass through.',
      type: ['object', 'array'],
      items: { type: 'string' },
    }),
    tools: tools.describe('MCP servers by id. Their tools are named mcp__<id>__<tool>.'),
    allow: rules.describe('What the agent may do without asking, such as Read or "Edit(./out/**)".'),
    approve: rules.describe("What needs a person's yes. Wins over allow."),
    approveTimeout: blankable(duration.prefault('30m')).describe('No answer in this time counts as no.'),
    report: report.describe('A manager to check in with.'),
    notify: notify.describe('Where to send word of new cards: Slack, Discord, ntfy or a webhook.'),
    triggers: triggers.describe('What starts a run unasked.'),
    loop: loop.describe('The steps and limits of a run.'),
    limits: limits.describe('What the agent may use in a day, and in one step.'),
    memory: blankable(onOrOff.default(true)).describe('Keep lessons between runs in .agentkit/memory.md.'),
    interfaces: interfaces.describe('How people and other agents reach this one.'),
  })
  .transform((spec) => ({ ...spec, title: spec.title || spec.name }));
