import type { Agent } from '../../../client/agent/load.ts';
import type { EngineOptions } from '../engine.ts';
import { opencode } from './opencode.ts';

export interface Preset {
  args: string[];
  /** The vendor's variables. */
  variables(agent: Agent): RegExp;
  /** How to mend a lost sign-in. */
  signIn: string;
  /** Its words for a fault of its own, which another attempt may not meet. */
  breakdown?: RegExp;
  secretFiles?(): string[];
  /** Variables that switch its own tools and the user's settings off, and give it the system prompt. ACP itself cannot. */
  confine?(options: EngineOptions): Record<string, string>;
}

const PRESETS = new Map<string, Preset>(
  Object.entries({
    opencode,
    gemini: {
      args: ['--experimental-acp'],
      variables: () => /^(GEMINI|GOOGLE)_\w+$/,
      signIn: 'run "gemini" and sign in',
    },
    qwen: {
      args: ['--experimental-acp'],
      variables: () => /^(QWEN|DASHSCOPE|OPENAI)_\w+$/,
      signIn: 'run "qwen" and sign in',
    },
    goose: { args: ['acp'], variables: () => /^GOOSE_\w+$/, signIn: 'run "goose configure"' },
  }),
);

export function presetFor(name: string): Preset {
  return PRESETS.get(name) ?? { args: [], variables: () => /^$/, signIn: `sign in to ${name}` };
}
