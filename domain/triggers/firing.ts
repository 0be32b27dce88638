import { posix } from 'node:path';
import type { Schedule, Trigger, Watch } from './types.ts';

/**
 * Names each schedule and watch by when or where it fires, so that its state outlasts a new order or a new `input`.
 * Those that are alike in this are numbered.
 */
export function withIdentities(triggers: readonly Trigger[]): { trigger: Schedule | Watch; identity: string }[] {
  const stateful = triggers.filter((trigger) => trigger.kind !== 'webhook');
  const names = stateful.map((trigger) => `${trigger.kind} ${whenOrWhere(trigger)}`);
  return stateful.map((trigger, index) => ({
    trigger,
    identity: `${names[index]} #${names.slice(0, index).filter((name) => name === names[index]).length}`,
  }));
}

export function inputOf(trigger: Trigger, ...details: (string | false | undefined)[]): string {
  return [trigger.input, ...details].filter(Boolean).join('\n\n');
}

function whenOrWhere(trigger: Schedule | Watch): string {
  if (trigger.kind === 'watch') return posix.join(trigger.folder, '.', '/');
  return trigger.kind === 'every' ? String(trigger.ms) : `${trigger.pattern} ${trigger.timezone ?? 'local'}`;
}
