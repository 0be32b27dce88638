import type { Agent } from '../../client/agent/load.ts';
import { UserError } from '../../domain/errors.ts';
import { acp } from './acp/index.ts';
import { claude } from './claude/index.ts';
import { codex } from './codex/index.ts';
import type { Engine } from './engine.ts';
import { objections } from './fitness.ts';
import { muse } from './muse/index.ts';

/** By what stands before the colon in `engine:`. Each loads its protocol's library only when it starts. */
const ENGINES: Record<string, (variant: string) => Engine> = {
  claude: () => claude,
  codex: () => codex,
  muse: () => muse,
  acp,
};

export function engineNamed(name: string): Engine {
  const [family = '', variant = ''] = name.split(':');
  const engine = ENGINES[family];
  if (engine) return engine(variant);
  throw new UserError(`There is no engine "${name}". Choose from ${Object.keys(ENGINES).join(', ')}.`);
}

/** Where any engine keeps the user's sign-in. No agent may read one, whichever engine it runs on. */
export function signInFiles(agent: Agent): string[] {
  const names = [agent.spec.engine, 'claude', 'codex', 'muse', 'acp:opencode'];
  return [...new Set(names.flatMap((name) => engineNamed(name).secrets?.(agent).files ?? []))];
}

/** Throws a UserError that lists whatever the agent asks for and its engine cannot enforce. */
export function engineFor({ spec, file }: Pick<Agent, 'spec' | 'file'>): Engine {
  const engine = engineNamed(spec.engine);
  const problems = objections(engine, spec);
  if (problems.length === 0) return engine;
  throw new UserError([`${file} cannot run on ${spec.engine}:`, ...problems].join('\n- '));
}
