import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadAgent } from '../client/agent/load.ts';
import type { Run } from '../domain/run/events.ts';
import type { AgentProcess } from '../harness/agent-process.ts';
import type { Sandbox } from '../harness/sandbox.ts';
import { baseline } from './baseline.ts';
import { NotesAgent } from './notes-agent.ts';

export const CONCURRENCY = 4;
const WARM_UP_RUNS = 4;
/** Long enough for a used engine to leave and a spare to start, so that neither slows the other side's turn. */
export const PAUSE_MS = 700;

type Side = 'ours' | 'baseline' | 'sdk';
export type Samples = Record<Side, number[]>;

/** The engine that both sides use. By default, Claude Code. */
export interface Contest {
  keys?: Record<string, unknown>;
  baseline?: typeof baseline;
  /** A third side, for Claude Code. */
  sdk?: typeof baseline;
  pauseMs?: number;
}

/** One job, done by agentkit or by the baseline: four steps, five model requests and one MCP call. */
export class Workload {
  private readonly inputs: Record<Side, string[]> = { ours: [], baseline: [], sdk: [] };
  private readonly sandbox: Sandbox;
  readonly server: AgentProcess;
  private readonly sides: Map<Side, (input: string) => Promise<string>>;
  private readonly agent: NotesAgent;
  private readonly pauseMs: number;

  private constructor(
    sandbox: Sandbox,
    server: AgentProcess,
    sides: Map<Side, (input: string) => Promise<string>>,
    agent: NotesAgent,
    pauseMs = PAUSE_MS,
  ) {
    this.sandbox = sandbox;
    this.server = server;
    this.sides = sides;
    this.agent = agent;
    this.pauseMs = pauseMs;
  }

  /** Resolves with every side warm. */
  static async start(sandbox: Sandbox, contest: Contest = {}): Promise<Workload> {
    const agent = new NotesAgent(sandbox, { concurrency: CONCURRENCY, ...contest.keys });
    const { folder, tools, allow } = agent;
    const server = await sandbox.serve(folder);
    const ours = async (input: string): Promise<string> => {
      const { body } = await server.post<Run>('/api/runs', { input });
      assert.equal(body.status, 'done', JSON.stringify(body));
      return body.result;
    };
    const rival = { agent: loadAgent(folder), mcpServers: tools, allow, env: sandbox.env };
    const sides = new Map<Side, typeof ours>().set('baseline', (contest.baseline ?? baseline)(rival)).set('ours', ours);
    if (contest.sdk) sides.set('sdk', contest.sdk(rival));
    const workload = new Workload(sandbox, server, sides, agent, contest.pauseMs);
    // One alone at first, as the baseline's opencode processes cannot set up their database together.
    await workload.interleave(1, (side) => workload.run(side));
    await workload.interleave(1, (side) => workload.burst(side, WARM_UP_RUNS));
    return workload;
  }

  /** Measures each side in turn, `rounds` times, so that a change in the machine's speed hits all. */
  async interleave(rounds: number, measure: (side: Side) => Promise<number>): Promise<Samples> {
    const samples: Samples = { ours: [], baseline: [], sdk: [] };
    for (let round = 0; round < rounds; round++) {
      for (const side of this.sides.keys()) {
        samples[side].push(await measure(side));
        await this.pause();
      }
    }
    return samples;
  }

  pause(): Promise<void> {
    return sleep(this.pauseMs);
  }

  /** Gives the milliseconds from the input to the reply. */
  async run(side: Side): Promise<number> {
    const input = `note ${String(Object.values(this.inputs).flat().length).padStart(4, '0')}`;
    this.inputs[side].push(input);
    const start = performance.now();
    const reply = await this.sides.get(side)?.(input);
    const ms = performance.now() - start;
    assert.equal(reply, `Recorded ${input}`, `${side} did not pass on the tool's answer`);
    return ms;
  }

  /** Does `count` runs, `CONCURRENCY` at a time, and gives the runs per second. */
  async burst(side: Side, count: number): Promise<number> {
    let left = count;
    const caller = async (): Promise<void> => {
      while (left-- > 0) await this.run(side);
    };
    const start = performance.now();
    await Promise.all(Array.from({ length: CONCURRENCY }, caller));
    return count / ((performance.now() - start) / 1000);
  }

  /** Throws unless every run so far did the whole job, and no more. Gives the bytes that each sent to the model. */
  verify(): Record<'ours' | 'baseline', number[]> {
    const { requests } = this.sandbox.model;
    const all = Object.values(this.inputs).flat();
    assert.deepEqual(this.agent.notes().sort(), all.sort(), 'Not one call a run');
    assert.equal(new Set(requests.map(({ body }) => JSON.parse(body).model)).size, 1, 'The models differ');
    assert.equal(requests.length, all.length * 5, 'Not five model requests a run');
    const bytesOf = (input: string): number => {
      const own = requests.filter((request) => request.input === input);
      assert.deepEqual(
        own.map(({ step }) => step),
        ['plan', 'act', 'act', 'check', 'reflect'],
      );
      return own.reduce((sum, { body }) => sum + Buffer.byteLength(body), 0);
    };
    return { ours: this.inputs.ours.map(bytesOf), baseline: this.inputs.baseline.map(bytesOf) };
  }
}
