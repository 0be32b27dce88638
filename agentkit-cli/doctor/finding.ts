import { execa } from 'execa';
import { baseEnvironment } from '../../activities/environment.ts';
import { messageOf, UserError } from '../../domain/errors.ts';
import { oneLine } from '../../domain/text.ts';

export interface Finding {
  subject: string;
  verdict: 'ok' | 'warning' | 'failed' | 'skipped';
  /** For a warning or a failure, the cause and the fix. */
  detail: string;
}

/** `look` says what it found, or throws the cause and the fix. */
export async function examine(subject: string, look: () => string | Promise<string>): Promise<Finding> {
  try {
    return { subject, verdict: 'ok', detail: await look() };
  } catch (error) {
    return { subject, verdict: 'failed', detail: messageOf(error) };
  }
}

export function lacksVariable(subject: string): Finding {
  return { subject, verdict: 'skipped', detail: 'It needs a variable that is not set.' };
}

/** What a program says to --version, and where it is. */
export async function versionOf([program, ...args]: [string, ...string[]], fix: string): Promise<string> {
  const { failed, stdout, stderr, shortMessage } = await execa(program, [...args, '--version'], {
    // Switches that turn off a program's telemetry or its updates hold here too.
    env: baseEnvironment(/(^|_)DISABLE_/),
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
    timeout: 30_000,
  });
  if (failed) throw new UserError(`${oneLine(`${shortMessage} ${stderr}`, 500)}\n${fix}`);
  return `${oneLine(stdout, 100)} at ${program}`;
}
