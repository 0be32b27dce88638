import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PINNED_CLAUDE } from '../../harness/environment.ts';
import { processesAt, signal } from '../../harness/processes.ts';
import { Sandbox } from '../../harness/sandbox.ts';
import { until } from '../../harness/until.ts';

export const DESK_SERVER = join(import.meta.dirname, 'dist/desk-server.mjs');
export const NEVER = new Promise(() => {});

/** One sandbox, and so one Temporal, for a test file. Each test starts with no agent running and a blank script. */
export function useSandbox() {
  const context = { count: 0 };
  beforeAll(async () => {
    context.sandbox = await Sandbox.create();
    context.model = context.sandbox.model;
    globalThis.lastWords = () => context.sandbox.lastWords();
  }, 600_000);
  afterEach(async () => {
    await context.sandbox.stopAll();
    // Orphans take up to five seconds to go, and the next test would take them for its own.
    const orphans = [...context.engines(), ...context.toolServers()].map(({ pid }) => pid);
    for (const pid of orphans) signal(pid, 'SIGKILL');
    await until(() => !context.processes().some(({ pid }) => orphans.includes(pid)));
    context.model.script = () => undefined;
    context.model.requests.length = 0;
  });
  afterAll(async () => {
    await context.connection?.close();
    await context.sandbox.close();
  });

  /** A client of the sandbox's Temporal, with its key. */
  context.temporal = async () => {
    // The SDK takes seconds to load under Jest, and most files do without it.
    const { connect } = await import('../../client/temporal/connect.ts');
    context.connection ??= await connect({ env: context.sandbox.env });
    return context.connection.client;
  };

  context.filesHolding = (text, folder = context.sandbox.folder) =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((file) => join(file.parentPath, file.name))
      .filter((path) => holds(path, text));

  /** Writes a new agent. With `desk: true` it has the desk server's tools. */
  context.agent = ({ desk, ...spec } = {}, files = {}) => {
    const name = spec.name ?? `agent-${++context.count}`;
    const deskFolder = join(context.sandbox.folder, `${name}.desk`);
    mkdirSync(deskFolder, { recursive: true });
    const server = { command: 'node', args: [DESK_SERVER], env: { DESK: deskFolder, ...desk?.env } };
    const folder = context.sandbox.writeAgent({ name, ...(desk && { tools: { desk: server } }), ...spec }, files);
    return {
      name,
      folder,
      deskFolder,
      path: (...parts) => join(folder, ...parts),
      log: (id) => jsonLines(join(folder, '.agentkit/runs', `${id}.jsonl`)),
      sent: () => jsonLines(join(deskFolder, 'sent')),
      reached: (hold) => until(() => existsSync(join(deskFolder, `${hold}.reached`))),
      release: (hold) => writeFileSync(join(deskFolder, hold), ''),
      ended(id, timeoutMs) {
        return until(() => this.log(id).find((event) => event.type === 'end'), timeoutMs);
      },
    };
  };

  /** One run by `--once --json`. */
  context.once = async (agent, input = 'go', options = {}) => {
    const { code, stdout, stderr } = await context.sandbox.cli(
      ['run', agent.folder, '--once', input, '--json'],
      options,
    );
    const events = stdout.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
    if (events.at(-1)?.type !== 'end') throw new Error(`The run has no end:\n${stderr}`);
    return { code, events, run: events.at(-1) };
  };

  /** What the model was last told about its cards. */
  context.told = () => context.model.requests.findLast(({ message }) => message.includes('have been settled'))?.message;

  /** Variables that put the CLI on a made-up subscription sign-in, in place of the made-up key. */
  context.signedIn = () => {
    const config = join(context.sandbox.folder, 'signed-in');
    const claudeAiOauth = {
      accessToken: 'made-up',
      refreshToken: 'made-up',
      expiresAt: Date.now() + 1e9,
      scopes: ['user:inference'],
      subscriptionType: 'pro',
    };
    mkdirSync(config, { recursive: true });
    writeFileSync(join(config, '.credentials.json'), JSON.stringify({ claudeAiOauth }));
    return { ANTHROPIC_API_KEY: '', CLAUDE_CONFIG_DIR: config };
  };

  context.processes = () => processesAt(context.sandbox.env.HOME);
  context.engines = () => context.processes().filter(({ args }) => args[0] === PINNED_CLAUDE);
  context.toolServers = () => context.processes().filter(({ args }) => args[1] === DESK_SERVER);
  context.steps = () => context.model.requests.filter(({ results }) => results.length === 0).map(({ step }) => step);
  return context;
}

/** A script that makes the calls one after another in `step`, and then reports their results. */
export function calling(calls, step = 'act') {
  return ({ step: asked, results }) => {
    if (asked !== step) return undefined;
    const next = calls[results.length];
    return next ? { calls: [{ tool: next[0], input: next[1] ?? {} }] } : JSON.stringify(results);
  };
}

/** A model that, like a real one, refuses a request of over about 200,000 tokens. */
export function withContextLimit(script) {
  return (asked) => {
    if (asked.body.length <= 800_000) return script(asked);
    const message = `prompt is too long: ${Math.round(asked.body.length / 4)} tokens > 200000 maximum`;
    return { status: 400, error: { type: 'invalid_request_error', code: 'context_length_exceeded', message } };
  };
}

export async function submit(server, input, headers) {
  const { status, body } = await server.post('/api/runs?wait=false', { input }, headers);
  expect(status).toBe(202);
  return body.id;
}

/** Waits until the agent has exactly this many pending cards, and gives them oldest first. */
export function pending(server, agent, count) {
  return until(async () => {
    const { cards } = (await server.get(`/api/cards?status=pending&agent=${agent.name}&limit=500`)).body;
    return cards.length === count && cards.sort((a, b) => a.createdAt.localeCompare(b.createdAt));
  });
}

/** A script that makes the calls when the act step begins, and leaves the turns after the owner's answers to `then`. */
export function askingFor(calls, then = () => undefined) {
  return (asked) => (asked.message.includes('have been settled') ? then(asked) : calling(calls)(asked));
}

export function ofType(events, type) {
  return events.filter((event) => event.type === type);
}

/** A running agent's temporary files can go at any moment. */
function holds(path, text) {
  try {
    return readFileSync(path).includes(text);
  } catch (error) {
    if (error.code === 'ENOENT') return false;
    throw error;
  }
}

function jsonLines(path) {
  const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line));
}
