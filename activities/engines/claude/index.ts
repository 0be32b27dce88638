import type { Engine } from '../engine.ts';
import { billing } from './billing.ts';
import { claudeCommand, claudeSecrets } from './launch.ts';
import { ClaudeProcess } from './process.ts';

export const claude: Engine = {
  ownTools: 'judged',
  keepsBudget: true,
  start: (options) => new ClaudeProcess(options),
  secrets: claudeSecrets,
  command: claudeCommand,
  billing,
};
