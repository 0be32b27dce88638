import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { client, methods } from '@agentclientprotocol/sdk';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { runResult } from '../client/runs/follow.ts';
import type { Run } from '../domain/run/events.ts';
import type { AgentProcess } from '../harness/agent-process.ts';
import type { Sandbox } from '../harness/sandbox.ts';
import type { StdioProcess } from '../harness/stdio-clients.ts';
import { until } from '../harness/until.ts';
import { timed } from './figure.ts';
import type { NotesAgent } from './notes-agent.ts';
import { PAUSE_MS } from './workload.ts';

/** Does one run in a new conversation, and gives its result. */
export type Door = (input: string) => Promise<string | undefined>;

/** Each door's times. They take turns, so that a change in the machine's speed hits them all. */
export async function timeDoors(doors: Door[], rounds: number, padding = ''): Promise<number[][]> {
  const samples = doors.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, door] of doors.entries()) {
      const note = `note ${randomUUID()}`;
      await sleep(PAUSE_MS);
      samples[index]?.push(await timed(async () => assert.equal(await door(note + padding), `Recorded ${note}`)));
    }
  }
  return samples;
}

export function http(server: AgentProcess): Door {
  return async (input) => (await server.post<Run>('/api/runs', { input })).body.result;
}

export function chat(server: AgentProcess): Door {
  return async (message) => (await server.post<Run>('/api/chat', { message })).body.result;
}

export function webhook(server: AgentProcess, path: string, { store }: NotesAgent): Door {
  return async (input) => {
    const { id } = (await server.post<{ id: string }>(path, input, { 'content-type': 'text/plain' })).body;
    return (await runResult(store, id)).result;
  };
}

/** The model is told the file's name, which is the note, and not what is in it. */
export function watch(folder: string, { store }: NotesAgent): Door {
  return async (input) => {
    const arrivals = store.watchArrivals();
    writeFileSync(join(folder, input.split('\n', 1).join()), input);
    const id = await until(() => arrivals()[0]);
    await until(() => store.find(id));
    return (await runResult(store, id)).result;
  };
}

export function once(sandbox: Sandbox, { folder }: NotesAgent): Door {
  return async (input) => (await sandbox.cli(['run', folder, '--once', '-'], { input })).stdout.trim();
}

export function a2a(server: AgentProcess): Door {
  type Reply = { result: { task: { artifacts: { parts: { text: string }[] }[] } } };
  return async (text) => {
    const message = { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text }] };
    const call = { jsonrpc: '2.0', id: 1, method: 'SendMessage', params: { message } };
    const { body } = await server.post<Reply>('/a2a', call, { 'A2A-Version': '1.0' });
    return body.result.task.artifacts[0]?.parts[0]?.text;
  };
}

export async function acp(command: StdioProcess): Promise<Door> {
  const remote = command.acp(client());
  await remote.request(methods.agent.initialize, { protocolVersion: 1 });
  return (input) =>
    remote.buildSession('/').withSession(async (session) => {
      const [, text] = await Promise.all([session.prompt(input), session.readText()]);
      return text;
    });
}

export async function mcp(command: StdioProcess): Promise<Door> {
  const caller = await command.mcp();
  const { tools } = await caller.listTools();
  return async (task) => {
    const [part] = ((await caller.callTool({ name: tools[0]?.name ?? '', arguments: { task } })) as CallToolResult)
      .content;
    return part?.type === 'text' ? part.text : undefined;
  };
}
