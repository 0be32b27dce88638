import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { RunStore } from '../client/runs/store.ts';
import { isWaiting } from '../domain/run/cards.ts';
import { eventsOf } from '../domain/run/events.ts';
import type { AgentProcess } from '../harness/agent-process.ts';
import type { Sandbox } from '../harness/sandbox.ts';
import type { Script } from '../harness/scripted-model.ts';
import { until } from '../harness/until.ts';

export const TOOL = 'mcp__notes__record';
export const ASKS_FIRST = { approve: [TOOL], approveTimeout: '24h' };
/** An input that names a note may have more around it, such as a folder's path or a megabyte of text. */
const NAMED_NOTE = /note [\da-f-]{36}/;

const script: Script = ({ step, input, message, results: [result] }) => {
  if (step !== 'act' || message.includes('have been settled')) return undefined;
  return result ? result.text : { calls: [{ tool: TOOL, input: { note: NAMED_NOTE.exec(input)?.[0] ?? input } }] };
};

/** The agent that every section measures. It records each input as a note, with one MCP call. */
export class NotesAgent {
  readonly name: string;
  readonly allow = ['Read', 'Grep', TOOL];
  readonly tools: object;
  readonly folder: string;
  readonly notesFile: string;
  readonly store: RunStore;

  constructor(sandbox: Sandbox, keys: Record<string, unknown> = {}) {
    this.name = String(keys.name ?? 'bench');
    sandbox.model.script = script;
    this.notesFile = join(sandbox.folder, 'notes');
    writeFileSync(this.notesFile, '');
    const args = [join(import.meta.dirname, 'tiny-server.js'), this.notesFile];
    this.tools = { notes: { command: process.execPath, args } };
    this.folder = sandbox.writeAgent({
      name: this.name,
      goal: 'Each input is recorded as a note.',
      instructions: 'Record the input exactly once, and report what the tool answered.',
      model: 'sonnet',
      tools: this.tools,
      allow: this.allow,
      ...keys,
    });
    this.store = new RunStore(join(this.folder, '.agentkit'));
  }

  notes(): string[] {
    return readFileSync(this.notesFile, 'utf8').split('\n').slice(0, -1);
  }

  /** With ASKS_FIRST: starts a run, and gives the id of its card once the run waits for it. */
  async ask(server: AgentProcess, input: string): Promise<string> {
    const { id } = (await server.post<{ id: string }>('/api/runs?wait=false', { input })).body;
    await until(() => isWaiting(this.store.get(id)));
    return eventsOf(this.store.get(id), 'card_opened')[0]?.card.id ?? '';
  }

  async allEnded(): Promise<void> {
    await until(() => this.store.countOpen() === 0, 600_000);
  }
}
