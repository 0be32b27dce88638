import { UserError } from '../../domain/errors.ts';
import { claude } from './claude/index.ts';
import type { Engine } from './engine.ts';

const ENGINES: Record<string, Engine> = { claude };

export function engineNamed(name: string): Engine {
  const engine = ENGINES[name];
  if (engine) return engine;
  throw new UserError(`This release cannot run "engine: ${name}". Set engine to ${Object.keys(ENGINES).join(' or ')}.`);
}
