// An ACP agent with a tool of its own, for which it asks in every step. Each use adds the step's name to ./acted.
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { agent, ndJsonStream, PROTOCOL_VERSION } from '@agentclientprotocol/sdk';

const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ kind, optionId: kind, name: kind }));

// As opencode does with its database: a second process that starts meanwhile dies.
if (existsSync('needs-set-up')) {
  mkdirSync('database');
  await sleep(1500);
  rmSync('needs-set-up');
}

agent({ name: 'plain' })
  .onRequest('initialize', () => ({ protocolVersion: PROTOCOL_VERSION, agentCapabilities: {} }))
  .onRequest('session/new', () => ({ sessionId: randomUUID() }))
  .onRequest('session/prompt', async ({ params: { sessionId, prompt }, client }) => {
    const step = /^Step: (\w+)/.exec(prompt.at(-1).text)[1];
    const toolCall = { toolCallId: randomUUID(), kind: 'execute' };
    const { outcome } = await client.request('session/request_permission', { sessionId, toolCall, options });
    if (outcome.optionId === 'allow_once') appendFileSync('acted', `${step}\n`);
    if (step === 'act' && existsSync('crash')) process.exit(1);
    const text = step === 'check' ? '{"done": true}' : `${step}: ${prompt[0].text.slice(0, 30)}`;
    const update = { sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } };
    await client.notify('session/update', { sessionId, update });
    return { stopReason: 'end_turn' };
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
