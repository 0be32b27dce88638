import { mkdirSync } from 'node:fs';
import type { Agent } from '../client/agent/load.ts';
import { localDay, usageOn } from '../client/agent/usage.ts';
import { isBuildSession } from '../client/builder/places.ts';
import { Grants } from '../client/cards/grants.ts';
import type { Lock } from '../client/os/lock.ts';
import { createMask, type Mask } from '../domain/agent/mask.ts';
import { checkStepOfBuild } from './builder/inspect.ts';
import { OWN_SERVER, OWNER_CARD_TOOL } from './cards/owner-card.ts';
import type { TurnResult } from './engines/engine.ts';
import { engineFor } from './engines/index.ts';
import { EnginePool } from './engines/pool.ts';
import { Gateway } from './gateway/gateway.ts';
import { Toolbox } from './gateway/toolbox.ts';
import { systemPrompt } from './prompts/system.ts';
import type { RunContext } from './run-context.ts';
import { Conversations } from './state/conversations.ts';
import { Memory } from './state/memory.ts';
import { answerFromCase } from './suite/answers.ts';

/** All that an agent's runs work with, and that stays warm between them. */
export interface Workbench {
  agent: Agent;
  mask: Mask;
  toolbox: Toolbox;
  engines: EnginePool;
  memory: Memory;
  grants: Grants;
  conversations: Conversations;
  /** The dollars that a run which has spent so much may still spend, by its own budget and the day's. */
  allowance(spent: number): number | undefined;
  /** Takes the check step in the model's place. */
  ownCheck?(run: RunContext): TurnResult;
  /** Answers the cards that a run waits for, in the owner's place. */
  answerCards?(run: RunContext): Promise<void>;
  /** Gets the tool servers and a spare engine ready. What goes wrong here is reported by the run that needs them. */
  warmUp(): void;
  close(): Promise<void>;
}

export async function openWorkbench(agent: Agent, holding: Lock): Promise<Workbench> {
  const engine = engineFor(agent);
  mkdirSync(agent.workdir, { recursive: true });
  const mask = createMask(agent.secrets);
  const toolbox = new Toolbox(agent, engine, holding, mask);
  const gateway = await Gateway.open({
    ...toolbox.catalog(),
    [OWN_SERVER]: async () => [OWNER_CARD_TOOL, ...toolbox.served.tools()],
  });
  const engines = new EnginePool(engine, gateway, {
    agent,
    holding,
    systemPrompt: systemPrompt(agent),
    builtIns: toolbox.builtIns,
    hidden: () => toolbox.policy.places.hidden,
  });
  const allowance = (spent: number): number | undefined => {
    const { loop, limits } = agent.spec;
    const today = usageOn(agent.stateFolder, localDay()).costUsd ?? 0;
    const left = Math.min((loop.budgetUsd ?? Number.POSITIVE_INFINITY) - spent, limits.dailyUsd - today);
    return Number.isFinite(left) ? Math.max(left, 1e-6) : undefined;
  };
  return {
    agent,
    allowance,
    mask,
    toolbox,
    engines,
    grants: new Grants(agent.stateFolder),
    memory: new Memory(agent.stateFolder),
    conversations: new Conversations(agent.stateFolder),
    ownCheck: isBuildSession(agent) ? checkStepOfBuild : undefined,
    answerCards: agent.underTest && answerFromCase,
    warmUp() {
      // Its runs resume one conversation, which a spare cannot do.
      if (isBuildSession(agent)) return;
      toolbox
        .ready()
        .then(() => engines.prepareSpare(allowance(0)))
        .catch(() => {});
    },
    async close() {
      await engines.close();
      await toolbox.close();
      gateway.close();
    },
  };
}
