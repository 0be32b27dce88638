import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Sandbox } from '../harness/sandbox.ts';
import { StdioProcess } from '../harness/stdio-clients.ts';
import { a2a, acp, type Door, http, mcp, timeDoors } from './door.ts';
import { compare, type Figure, formatted, median } from './figure.ts';
import { NotesAgent } from './notes-agent.ts';
import { scaled } from './scale.ts';
import { PAUSE_MS } from './workload.ts';

const WARM_UPS = 3;
const MOST_SLOWER = 1.15;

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
    const doors = [http(server), a2a(server), await open('acp', acp), await open('mcp', mcp)];
    await timeDoors(doors, WARM_UPS);
    const [baseline = [], ...others] = await timeDoors(doors, scaled(20));
    assert.equal(agent.notes().length, doors.length * (WARM_UPS + scaled(20)), 'Not one call a run');
    const rows = others.map((ours, index): Figure => {
      const name = `A run over ${['A2A', 'ACP', 'MCP'][index]} beside the HTTP API, ms`;
      const target = { text: 'within 15%', met: median(ours) <= median(baseline) * MOST_SLOWER };
      return { ...compare(name, { ours, baseline }, { better: 'lower' }), target };
    });
    return [...rows, ...starts];
  } finally {
    await Promise.all(commands.map((command) => command.hangUp()));
  }
}
