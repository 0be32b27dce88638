import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { PROJECT } from '../harness/environment.ts';
import { askingFor, pending, useSandbox } from './support/agents.js';
import { deliver, runsOf, SECRET, signed } from './support/triggers.js';

const t = useSandbox();

test('the triage example takes a signed delivery, asks before it replies, and replies once', async () => {
  const agent = t.agent({ name: 'ticket-triage' });
  const filter = (path) => !['.agentkit', 'work', 'node_modules'].includes(basename(path));
  cpSync(join(PROJECT, 'examples/ticket-triage'), agent.folder, { recursive: true, filter });
  symlinkSync(join(PROJECT, 'node_modules'), agent.path('node_modules'));
  const ticket = () => JSON.parse(readFileSync(agent.path('work/desk.json'), 'utf8')).tickets[2];
  const reply = { number: 103, text: 'Open Settings, then Members, and choose Invite.' };
  t.model.script = askingFor([
    ['mcp__desk__read_ticket', { number: 103 }],
    ['mcp__desk__route_ticket', { number: 103, label: 'question', team: 'support' }],
    ['mcp__desk__save_draft', reply],
    ['mcp__desk__send_reply', reply],
  ]);
  const server = await t.sandbox
    .launch(['run', agent.folder, '--port=0'], { env: { DESK_WEBHOOK_SECRET: SECRET } })
    .said(/ is running\./);
  const body = JSON.stringify({ ticket: { number: 103 } });
  const send = (secret) =>
    deliver(`${server.url}/hooks/ticket`, body, { ...signed(body, secret), 'x-github-delivery': '1' });

  expect((await send('another secret')).status).toBe(401);
  const { id } = (await send()).body;
  const [card] = await pending(server, agent, 1);
  expect(card).toMatchObject({ run: id, tool: 'mcp__desk__send_reply' });
  expect(ticket()).toMatchObject({ team: 'support', draft: reply.text });
  expect(ticket().replies).toBeUndefined();

  expect((await server.post(`/api/approvals/${card.id}`, { allow: true })).status).toBe(200);
  expect((await agent.ended(id)).status).toBe('done');
  expect((await send()).body).toMatchObject({ id, repeated: true });
  expect(ticket().replies).toEqual([reply.text]);
  expect(runsOf(agent)).toMatchObject([
    { conversation: 'webhook /hooks/ticket 103', input: expect.stringMatching(/^Triage the ticket.*103/s) },
  ]);
});
