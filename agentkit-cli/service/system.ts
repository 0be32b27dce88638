import { execa } from 'execa';
import { UserError } from '../../domain/errors.ts';

/** The system's service manager, for one service of this user. */
export interface SystemService {
  file: string;
  /** Replaces the one that is there, and starts it. `prepare` runs once the system is known to answer. */
  install(command: string[], prepare: () => void): Promise<void>;
  uninstall(): Promise<void>;
  isRunning(): Promise<boolean>;
  /** What else the user may have to do. */
  advice?(): Promise<string | undefined>;
}

export const RESTART_AFTER_SECONDS = 5;
/** A stopping agent gives its tool calls ten seconds, and its engines five. */
export const STOP_WITHIN_SECONDS = 30;

/** Runs one of the system's programs, and throws what it said together with `nextStep`. */
export async function order([program = '', ...args]: string[], nextStep: string): Promise<void> {
  const { failed, stderr, shortMessage } = await execa(program, args, { reject: false, stdin: 'ignore' });
  if (failed) throw new UserError(`"${[program, ...args].join(' ')}" failed: ${stderr || shortMessage}\n${nextStep}`);
}

/** What one of them prints, which is nothing if it is not there. */
export async function ask([program = '', ...args]: string[]): Promise<string> {
  return (await execa(program, args, { reject: false, stdin: 'ignore' })).stdout ?? '';
}
