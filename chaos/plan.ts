import { digest } from '../client/digest.ts';

/** Each agent's slots. As many runs wait for the owner throughout, so if waiting took a slot no other would end. */
export const SLOTS = 4;
/** Longer than a step's heartbeat time-out. */
const LONG_FREEZE_MS = 17_000;
/** opencode takes seconds of processor time to start. */
const RUNS_THAT_AFFORD_OPENCODE = 100;

export const ENGINES = { claude: 'claude', codex: 'codex', opencode: 'acp:opencode' };
export type AgentName = keyof typeof ENGINES;

const VICTIMS = ['worker', 'engine', 'Temporal', 'tool server', 'manager', 'keeper'] as const;
export type Victim = (typeof VICTIMS)[number];

/** One input, and the one effect that it asks for. */
export interface Job {
  name: string;
  agent: AgentName;
  /** Sent as a chat message in this conversation, or else to the webhook. */
  conversation?: string;
  /** The effect is made by a shell command, and not by an MCP tool. */
  shell: boolean;
  /** The effect needs approval, and this is what the owner will say. */
  answer?: 'yes' | 'no' | 'edited';
  /** The owner answers only when all other runs have ended. */
  parked: boolean;
  /** The model also tries a tool that is on neither list. */
  trespasses: boolean;
  /** The model's check finds the goal missed. */
  misses: boolean;
}

/** What a mishap waits for, so that it falls where most is at stake. */
export type Cue = 'call' | 'effect' | 'input' | 'answer' | 'step';
export type Mishap = { cue: Cue; delayMs: number; choice: number } & ({ victim: Victim } | { freezeMs: number });

export interface Options {
  seed: string;
  runs: number;
  kills: number;
}

/** The same for the same options. What the machine's timing makes of it is not. */
export function makePlan({ seed, runs, kills }: Options): { jobs: Job[]; timeline: (Job | Mishap)[] } {
  let draws = 0;
  const random = (): number => Number.parseInt(digest(seed, draws++).slice(0, 8), 16) / 2 ** 32;
  const pick = <T>(...choices: T[]): T => choices[Math.floor(random() * choices.length)] as T;

  const jobs = Array.from({ length: runs }, (_, index): Job => {
    const parked = index < SLOTS;
    const gated = parked || random() < 0.2;
    return {
      name: `job-${index}`,
      agent: agentFor(index, runs),
      conversation: !parked && random() < 0.3 ? `chat-${Math.floor(index / 20)}-${pick(1, 2, 3)}` : undefined,
      shell: random() < 0.2,
      answer: gated ? (['yes', 'edited', 'no'] as const)[index % 3] : undefined,
      parked,
      trespasses: random() < 0.1,
      misses: index % 50 === 7,
    };
  });

  const moment = () => ({
    cue: pick<Cue>('call', 'effect', 'effect', 'input', 'answer', 'step'),
    delayMs: random() ** 3 * 300,
    choice: random(),
  });
  const mishaps: Mishap[] = [
    ...Array.from({ length: kills }, (_, index) => ({ ...moment(), victim: victimFor(index) })),
    ...Array.from({ length: Math.ceil(kills / 20) }, (_, index) => ({
      ...moment(),
      freezeMs: index % 4 === 0 ? LONG_FREEZE_MS : random() * 3000,
    })),
  ];
  const placed = [
    ...jobs.map((job, index) => ({ item: job, at: index })),
    ...mishaps.map((mishap) => ({ item: mishap, at: SLOTS + random() * (runs - SLOTS - 1) })),
  ];
  return { jobs, timeline: placed.sort((a, b) => a.at - b.at).map(({ item }) => item) };
}

function agentFor(index: number, runs: number): AgentName {
  if (runs >= RUNS_THAT_AFFORD_OPENCODE && index % 200 === 50) return 'opencode';
  return index % 25 === 5 ? 'codex' : 'claude';
}

/** Each in turn, and then the two that hold a call once more. */
function victimFor(index: number): Victim {
  return VICTIMS[(index % (VICTIMS.length + 2)) % VICTIMS.length] as Victim;
}
