import { hostname } from 'node:os';
import { ENGINE_ID_VARIABLE } from '../activities/engines/strays.ts';
import type { Sender } from '../client/cards/cards.ts';
import { UserError } from '../domain/errors.ts';

export function userName(): string {
  return process.env.USER ?? process.env.LOGNAME ?? `user ${process.getuid?.()}`;
}

export function terminalSender(): Sender {
  requireOwner();
  return { by: userName(), via: `command line on ${hostname()}` };
}

/** An agent that may run this program must not be able to say yes with it. */
export function requireOwner(): void {
  if (startedByAgent()) throw new UserError('Only the owner may do this, and this command was started by an agent.');
}

export function startedByAgent(): boolean {
  return Boolean(process.env[ENGINE_ID_VARIABLE]);
}
