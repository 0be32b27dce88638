import type { Agent } from '../../client/agent/load.ts';
import type { Lock } from '../../client/os/lock.ts';
import type { Outage } from '../../domain/hold.ts';
import type { Call } from '../../domain/policy/types.ts';
import type { CallResult, Usage } from '../../domain/run/events.ts';

export interface Engine {
  /**
   * What becomes of its own file and shell tools: it asks `TurnHost.admit` before each call; they are switched off and
   * the gateway serves ours; or neither can be done.
   */
  ownTools: 'judged' | 'replaced' | 'unchecked';
  /** Whether it stops itself at `budgetUsd`. */
  keepsBudget: boolean;
  /** What holds its sign-in, which the tools that we serve must keep from the model. */
  secrets?(agent: Agent): { variables: RegExp; files: string[] };
  /** Throws a UserError if the engine is not installed. */
  start(options: EngineOptions): EngineProcess;
  /** Its program, which answers --version. Throws a UserError if it is not installed. */
  command?(): [string, ...string[]];
  /** A phrase that says whose account a run would be charged to. With no sign-in: "nobody", and then the fix. */
  billing(agent: Agent): Promise<string>;
}

export interface EngineOptions {
  agent: Agent;
  systemPrompt: string;
  /** The built-in tools to offer the model. */
  builtIns: readonly string[];
  /** Folders that a search must skip. */
  hidden: readonly string[];
  gateway: GatewayAccess;
  /** The agent's lock, to hold for as long as the process lives. */
  holding: Lock;
  resume?: string;
  budgetUsd?: number;
}

export interface GatewayAccess {
  /** An MCP address for each tool server's id. */
  urls: Record<string, string>;
  token: string;
}

export interface EngineProcess {
  /** For an engine that sets up a database as it starts. Resolves once it is past that, well or not. */
  readonly started?: Promise<unknown>;
  readonly alive: boolean;
  /** Sends one message and resolves when the model has answered it, or cannot. Never rejects. */
  turn(message: string, host: TurnHost, signal: AbortSignal): Promise<TurnResult>;
  /** Resolves once the process is gone and its session can be resumed. */
  stop(): Promise<void>;
}

/** Our side of a turn. MCP calls do not come this way: they pass through the gateway. */
export interface TurnHost {
  /** True in the act step alone. */
  mayChange: boolean;
  /** The run's last finished turn, which is the same for every attempt at one step. */
  after: number;
  /** The engine has said something, so it is not hung. */
  onSignOfLife(): void;
  /** What the turn has used so far, from an engine that can tell. It is what counts if the turn is killed. */
  onSpent?(soFar: Usage): void;
  onSession(session: string): Promise<void>;
  /** What the model thinks, or says on its way to a call. */
  onThought(text: string): Promise<void>;
  /** All so far of the block that the model is writing. Absent when nobody could be watching. */
  onDraft?(kind: 'text' | 'thinking', text: string): void;
  /** The model called a tool that it was not offered, and the engine has refused it. */
  onUnoffered(call: Call, input: unknown): Promise<void>;
  /** Before each call of a built-in tool. */
  admit(call: Call, input: unknown): Promise<Admission>;
}

/** Either the call runs and `settle` is told how it went, or the model gets `result` in its place. */
export type Admission = { run: true; settle(result: CallResult): Promise<void> } | { run: false; result: CallResult };

export interface TurnResult {
  /** The reply; after a failure, the last thing that the model said. */
  text: string;
  usage: Usage;
  failure?: EngineFailure;
}

export interface EngineFailure {
  kind: 'crashed' | 'session-lost' | 'interrupted' | 'budget' | 'refused' | Outage['kind'];
  message: string;
  /** When a usage limit is lifted, in milliseconds since 1970. */
  until?: number;
}
