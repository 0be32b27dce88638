import assert from 'node:assert/strict';
import { join } from 'node:path';
import type { Sandbox } from '../harness/sandbox.ts';
import { StdioProcess } from '../harness/stdio-clients.ts';
import { a2a, acp, chat, type Door, http, mcp, once, timeDoors, watch, webhook } from './door.ts';
import { type Figure, formatted, median } from './figure.ts';
import { NotesAgent } from './notes-agent.ts';
import { seedRuns } from './seed-runs.ts';

const ROUNDS = 3;
const LINE = 'A line of a long ticket, as a customer might write it.\n';
const MEGABYTE = `\n${LINE.repeat(1e6 / LINE.length)}`;

/** A run through every door, with a small input and with 1 MB, for an agent of the usual size and for ten times that. */
export async function doors(sandbox: Sandbox): Promise<Figure[]> {
  const usual = await measure(sandbox, 1);
  const tenfold = await measure(sandbox, 10);
  return [
    { name: 'A run through each door, small input / 1 MB, ms', ours: 'ten times', baseline: 'usual size' },
    ...[...usual].map(([name, baseline]) => ({ name: `  ${name}`, ours: tenfold.get(name) ?? '', baseline })),
  ];
}

async function measure(sandbox: Sandbox, size: number): Promise<Map<string, string>> {
  const agent = new NotesAgent(sandbox, {
    name: `size-${size}`,
    instructions: `Record the input exactly once.\n${LINE.repeat(40 * size)}`,
    approve: Array.from({ length: 5 * size }, (_, index) => `Edit(./guarded-${index}/**)`),
    triggers: [{ webhook: '/in' }, { watch: './inbox' }],
  });
  await seedRuns(sandbox, agent.folder, 100 * size);

  const out = join(sandbox.folder, 'out');
  await sandbox.cli(['package', agent.folder, '-o', out]);
  const command = [join(out, `${agent.name}-${process.platform.replace('darwin', 'macos')}-${process.arch}`)];
  const executable = await sandbox.launch([], { command }).said(/ is running\./);
  const server = await sandbox.serve(agent.folder);
  const editor = new StdioProcess('acp', agent.folder, sandbox.env);
  const caller = new StdioProcess('mcp', agent.folder, sandbox.env);
  try {
    const named: Record<string, Door> = {
      'HTTP API': http(server),
      chat: chat(server),
      webhook: webhook(server, '/in', agent),
      'watched folder': watch(join(agent.folder, 'inbox'), agent),
      A2A: a2a(server),
      ACP: await acp(editor),
      MCP: await mcp(caller),
      '--once, beside the running agent': once(sandbox, agent),
      "the executable's HTTP API": http(executable),
    };
    const all = Object.values(named);
    const before = agent.notes().length;
    const [small, large] = [await timeDoors(all, ROUNDS), await timeDoors(all, ROUNDS, MEGABYTE)];
    assert.equal(agent.notes().length - before, all.length * ROUNDS * 2, 'Not one call a run');
    const shown = (index: number): string => [small, large].map((ms) => formatted(median(ms[index] ?? []))).join(' / ');
    return new Map(Object.keys(named).map((name, index) => [name, shown(index)]));
  } finally {
    await Promise.all([editor.hangUp(), caller.hangUp(), server.stop(), executable.stop()]);
    sandbox.model.requests.length = 0;
  }
}
