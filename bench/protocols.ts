import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { client, methods } from '@agentclientprotocol/sdk';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type { Run } from '../domain/run/events.ts';
import type { AgentProcess } from '../harness/agent-process.ts';
import type { Sandbox } from '../harness/sandbox.ts';
import { StdioProcess } from '../harness/stdio-clients.ts';
import { compare, type Figure, formatted, median, timed } from './figure.ts';
import { NotesAgent } from './notes-agent.ts';
import { scaled } from './scale.ts';
import { PAUSE_MS } from './workload.ts';

const WARM_UPS = 3;
const MOST_SLOWER = 1.15;

/** Does one run in a new conversation, and gives its result. */
type Door = (input: string) => Promise<string | undefined>;

/** The same run through each protocol and through the HTTP API, all against one running agent. */
export async function protocols(sandbox: Sandbox): Promise<Figure[]> {
  const agent = new NotesAgent(sandbox);
  const server = await sandbox.serve(agent.folder);
  const commands: StdioProcess[] = [];
  const starts: Figure[] = [];
  const open = async (protocol: 'acp' | 'mcp', greet: (command: StdioProcess) => Promise<Door>): Promise<Door> => {
    await sleep(PAUSE_MS);
    const start = performance.now();
    const command = new StdioProcess(protocol, agent.folder, sandbox.env);
    commands.push(command);
    const door = await greet(command);
    const ms = formatted(performance.now() - start);
    starts.push({ name: `From starting agentkit ${protocol} to its first answer, ms`, ours: ms });
    return door;
  };

  try {
    const [http = [], ...others] = await measure(agent, [
      async (input) => (await server.post<Run>('/api/runs', { input })).body.result,
      a2a(server),
      await open('acp', acp),
      await open('mcp', mcp),
    ]);
    const rows = others.map((ours, index): Figure => {
      const name = `A run over ${['A2A', 'ACP', 'MCP'][index]} beside the HTTP API, ms`;
      const target = { text: 'within 15%', met: median(ours) <= median(http) * MOST_SLOWER };
      return { ...compare(name, { ours, baseline: http }, { better: 'lower' }), target };
    });
    return [...rows, ...starts];
  } finally {
    await Promise.all(commands.map((command) => command.hangUp()));
  }
}

/** The doors take turns, so that a change in the machine's speed hits them all. */
async function measure(agent: NotesAgent, doors: Door[]): Promise<number[][]> {
  const samples = doors.map((): number[] => []);
  const inputs: string[] = [];
  for (let round = 0; round < WARM_UPS + scaled(20); round++) {
    for (const [index, door] of doors.entries()) {
      const input = `note ${inputs.length}`;
      inputs.push(input);
      await sleep(PAUSE_MS);
      const ms = await timed(async () => assert.equal(await door(input), `Recorded ${input}`));
      if (round >= WARM_UPS) samples[index]?.push(ms);
    }
  }
  assert.deepEqual(agent.notes(), inputs, 'Not one call a run');
  return samples;
}

function a2a(server: AgentProcess): Door {
  type Reply = { result: { task: { artifacts: { parts: { text: string }[] }[] } } };
  return async (text) => {
    const message = { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text }] };
    const call = { jsonrpc: '2.0', id: 1, method: 'SendMessage', params: { message } };
    const { body } = await server.post<Reply>('/a2a', call, { 'A2A-Version': '1.0' });
    return body.result.task.artifacts[0]?.parts[0]?.text;
  };
}

async function acp(command: StdioProcess): Promise<Door> {
  const remote = command.acp(client());
  await remote.request(methods.agent.initialize, { protocolVersion: 1 });
  return (input) =>
    remote.buildSession('/').withSession(async (session) => {
      const [, text] = await Promise.all([session.prompt(input), session.readText()]);
      return text;
    });
}

async function mcp(command: StdioProcess): Promise<Door> {
  const caller = await command.mcp();
  return async (task) => {
    const [part] = ((await caller.callTool({ name: 'ask_bench', arguments: { task } })) as CallToolResult).content;
    return part?.type === 'text' ? part.text : undefined;
  };
}
