import { client, methods } from '@agentclientprotocol/sdk';
import { tryLock } from '../client/os/lock.ts';
import { AGENTKIT } from '../harness/agent-process.ts';
import { until } from '../harness/until.ts';
import { askingFor, calling, NEVER, ofType, pending, submit, useSandbox } from './support/agents.js';
import { GATED, runClient, useStdio } from './support/protocols.js';

const context = useSandbox();
const start = useStdio(context, 'acp');
const SEND = ['mcp__desk__send', { to: 'ann' }];
const choose = (optionId) => () => ({ outcome: { outcome: 'selected', optionId } });

async function openEditor(agent, { name = 'editor', env, onPermission = () => NEVER, onForm } = {}) {
  const editor = { command: start(agent, env), updates: [], asked: [] };
  const asking = (answer) => (request) => {
    editor.asked.push(request);
    return answer(request);
  };
  const remote = editor.command.acp(
    client()
      .onNotification(methods.client.session.update, ({ params }) => void editor.updates.push(params.update))
      .onRequest(methods.client.session.requestPermission, asking(onPermission))
      .onRequest(methods.client.elicitation.create, asking(onForm)),
  );
  const where = { cwd: agent.folder, mcpServers: [] };
  return Object.assign(editor, {
    greeting: await remote.request('initialize', {
      protocolVersion: 1,
      clientInfo: { name, version: '1' },
      clientCapabilities: onForm ? { elicitation: { form: {} } } : {},
    }),
    session: async () => (await remote.request('session/new', where)).sessionId,
    load: (sessionId) => remote.request('session/load', { ...where, sessionId }),
    prompt: (sessionId, text) =>
      remote.request('session/prompt', {
        sessionId,
        prompt: typeof text === 'string' ? [{ type: 'text', text }] : text,
      }),
    cancel: (sessionId) => remote.notify('session/cancel', { sessionId }),
    of: (kind) => editor.updates.filter(({ sessionUpdate }) => sessionUpdate === kind),
    texts: (kind) => editor.of(`${kind}_chunk`).map(({ content }) => content.text),
  });
}

test('acpx drives a run, and approves its gated call', async () => {
  const agent = context.agent(GATED);
  context.model.script = askingFor([SEND], () => 'Sent it.');
  const command = `${process.execPath} ${AGENTKIT} acp ${agent.folder}`;
  const args = ['--agent', command, '--approve-all', '--format', 'quiet', 'exec', 'write to Ann'];
  expect(await runClient(context, 'acpx', args)).toMatchObject({ exitCode: 0, stdout: 'Sent it.' });
  expect(agent.sent()).toEqual([{ to: 'ann' }]);
});

test('sessions stream their work side by side, keep their memory, and hold the lock only while they have a run', async () => {
  const agent = context.agent({ ...GATED, concurrency: 2, loop: { maxSteps: 1 } });
  const searching = (hold) => calling([['mcp__desk__search', { query: hold, hold }]]);
  context.model.script = (asked) => {
    if (asked.input === 'too hard') return asked.step === 'check' ? '{"done": false, "remaining": "all"}' : undefined;
    return asked.results.length > 0 ? `Answer to ${asked.input}` : searching(asked.input)(asked);
  };
  const editor = await openEditor(agent);
  expect(editor.greeting).toMatchObject({ agentCapabilities: { loadSession: true }, agentInfo: { name: agent.name } });
  const [one, two] = [await editor.session(), await editor.session()];
  const [first, second] = [editor.prompt(one, 'apples'), editor.prompt(two, 'pears')];
  await Promise.all([agent.reached('apples'), agent.reached('pears')]);

  await editor.cancel(two);
  expect((await second).stopReason).toBe('cancelled');
  agent.release('apples');
  const { stopReason, _meta } = await first;
  expect(stopReason).toBe('end_turn');
  expect(agent.log(_meta.agentkit.run)[0]).toMatchObject({ source: 'acp', conversation: `acp:${one}` });
  await until(() => editor.texts('agent_message').includes('Answer to apples'));
  expect(editor.texts('agent_thought').join('')).toContain('[plan] 1. Do the work.\n\n');
  expect(editor.of('plan').at(-1).entries).toEqual([
    { content: 'Do the work.', priority: 'medium', status: 'completed' },
  ]);
  const { toolCallId } = editor.of('tool_call').find(({ rawInput }) => rawInput.query === 'apples');
  expect(editor.of('tool_call_update')).toContainEqual(expect.objectContaining({ toolCallId, status: 'completed' }));
  (await until(() => tryLock(agent.path('.agentkit/lock')))).release();

  expect((await editor.prompt(one, 'too hard')).stopReason).toBe('max_turn_requests');
  expect(context.model.requests.at(-1).body).toContain('Answer to apples');
  await until(() => editor.texts('agent_message').at(-1).startsWith('The run ended as partial.'));
});

test('a run outlives its editor, and loading the session replays it and asks again, leaving the backlog alone', async () => {
  const agent = context.agent(GATED);
  await context.sandbox.cli(['pause', agent.folder]);
  const server = await context.sandbox.serve(agent.folder);
  const backlog = await submit(server, 'backlog');
  await server.stop();
  const gone = await openEditor(agent);
  const session = await gone.session();
  await expect(gone.prompt(session, 'write')).rejects.toThrow(/was paused/);
  await expect(gone.prompt(session, [{ type: 'image', data: '', mimeType: 'image/png' }])).rejects.toThrow(/only text/);
  await context.sandbox.cli(['resume', agent.folder]);

  context.model.script = askingFor([SEND], () => 'Sent it.');
  gone.prompt(session, 'write').catch(() => {});
  await until(() => gone.asked.length);
  expect(await gone.command.hangUp()).toBe(0);
  expect(gone.command.stderr).toMatch(/stays open/);

  const editor = await openEditor(agent, { onPermission: choose('approve') });
  await editor.load(session);
  await until(() => editor.texts('agent_message').includes('Sent it.'));
  expect(editor.texts('user_message')).toEqual(['write']);
  expect(editor.texts('agent_thought').filter((text) => text.startsWith('[plan]'))).toHaveLength(1);
  expect(agent.sent()).toEqual([{ to: 'ann' }]);
  expect(ofType(agent.log(backlog), 'step_started')).toEqual([]);
});

describe('beside a running agent', () => {
  async function running(calls) {
    const agent = context.agent(GATED);
    context.model.script = askingFor(calls);
    return { agent, server: await context.sandbox.serve(agent.folder) };
  }

  test('an approval is asked in the editor and in the Inbox, and the first answer decides', async () => {
    const { agent, server } = await running([SEND]);
    const answers = [];
    const editor = await openEditor(agent, { onPermission: () => new Promise((resolve) => answers.push(resolve)) });
    const ask = async () => {
      const reply = editor.prompt(await editor.session(), 'write');
      const [card] = await pending(server, agent, 1);
      const { params, signal } = await until(() =>
        editor.asked.find((one) => one.params.toolCall.toolCallId === card.id),
      );
      expect(params.toolCall.rawInput).toEqual({ to: 'ann' });
      return { reply, card, signal };
    };

    const inEditor = await ask();
    answers[0](choose('deny')());
    await inEditor.reply;
    const late = await server.post(`/api/cards/${inEditor.card.id}`, { action: 'approve' });
    expect(late).toMatchObject({
      status: 409,
      body: { card: { decision: { action: 'deny', via: 'ACP client editor' } } },
    });
    expect(agent.sent()).toEqual([]);

    await pending(server, agent, 0);
    const inInbox = await ask();
    await server.post(`/api/cards/${inInbox.card.id}`, { action: 'approve' });
    await until(() => inInbox.signal.aborted);
    answers[1](choose('deny')());
    expect((await inInbox.reply).stopReason).toBe('end_turn');
    await until(() => editor.texts('agent_thought').some((text) => text.includes('is no longer waiting')));
    expect(agent.sent()).toEqual([{ to: 'ann' }]);
  });

  test('a client that is an agentkit agent is never asked, and hears from us while the card waits', async () => {
    const { agent, server } = await running([SEND]);
    const onPermission = choose('approve');
    const drivers = await Promise.all([
      openEditor(agent, { onPermission, name: 'agentkit' }),
      openEditor(agent, { onPermission, env: { AGENTKIT_ENGINE_ID: 'some-engine' } }),
    ]);
    const replies = drivers.map(async (driver) => driver.prompt(await driver.session(), 'write'));
    const cards = await pending(server, agent, 2);
    await until(() => drivers.every((driver) => driver.updates.at(-1)?.sessionUpdate === 'session_info_update'));
    expect([...drivers.flatMap(({ asked }) => asked), ...agent.sent()]).toEqual([]);
    for (const { id } of cards) await server.post(`/api/cards/${id}`, { action: 'approve' });
    await Promise.all(replies);
    expect(agent.sent()).toHaveLength(2);
  });

  test('what the model writes streams in once, as thoughts, and the result follows as the message', async () => {
    const { agent } = await running([]);
    const editor = await openEditor(agent);
    const thoughts = () => editor.texts('agent_thought').join('');
    async function* pieces() {
      yield 'First half, ';
      await until(() => thoughts().includes('First half,'));
      yield 'second half.';
    }
    context.model.script = ({ step }) => (step === 'act' ? { pieces: pieces() } : undefined);
    await editor.prompt(await editor.session(), 'write');
    await until(() => editor.texts('agent_message').length);
    expect(editor.texts('agent_message')).toEqual(['First half, second half.']);
    expect(thoughts()).toMatch(/^\[plan\] 1\. Do the work\.\n\nFirst half, second half\.\n\n\[check\]/);
  });

  test('a decision is put to the editor as a form', async () => {
    const options = [{ id: 'red', label: 'Red' }];
    const inputs = [{ name: 'tins', label: 'Tins', type: 'number', required: true }];
    const card = { type: 'decision_required', title: 'Which paint?', options, inputs };
    const { agent } = await running([['mcp__agentkit__emit_owner_card', card]]);
    const onForm = () => ({ action: 'accept', content: { _option: 'red', tins: 3 } });
    const editor = await openEditor(agent, { onForm });
    const { _meta } = await editor.prompt(await editor.session(), 'paint');
    expect(editor.asked[0].params.requestedSchema.required).toEqual(['_option', 'tins']);
    const [{ decision }] = ofType(agent.log(_meta.agentkit.run), 'card_settled');
    expect(decision).toMatchObject({ action: 'submit', option: 'red', values: { tins: 3 } });
  });
});
