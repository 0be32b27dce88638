import { randomUUID } from 'node:crypto';
import prettyMs from 'pretty-ms';
import * as z from 'zod';
import { exitedWell, spawnGuarded } from '../../../client/os/guarded-process.ts';
import { ENGINE_ID_VARIABLE, endStrays } from '../../engines/strays.ts';
import { builtIn, LONGEST_OUTPUT, type Setting, withinLimit } from './built-in.ts';

const USUAL_TIMEOUT_MS = 120_000;
const LONGEST_TIMEOUT_MS = 600_000;

export const bash = builtIn({
  description: 'Runs a bash command in the working folder. Nothing that it starts outlives it.',
  input: z.object({
    command: z.string().min(1),
    timeout: z.number().min(1).max(LONGEST_TIMEOUT_MS).optional().describe('In milliseconds. By default, two minutes.'),
  }),
  readOnly: false,
  async run({ command, timeout = USUAL_TIMEOUT_MS }, setting) {
    const { output, how } = await runCommand(['bash', '--norc', '-c', command], setting, timeout);
    if (!exitedWell(how)) throw new Error(`${output}\nThe command ${how}.`.trim());
    return output || 'The command printed nothing.';
  },
});

/** Throws if the command is stopped, by the signal or by its time limit. */
export async function runCommand(
  command: string[],
  { places, env, holding, signal }: Setting,
  timeoutMs: number,
  input = '',
): Promise<{ output: string; how: string }> {
  signal.throwIfAborted();
  const id = randomUUID();
  const child = spawnGuarded('/bin/sh', ['-c', 'exec "$@" 2>&1', 'sh', ...command], {
    cwd: places.workdir,
    env: { ...env, [ENGINE_ID_VARIABLE]: id },
    holding,
  });
  let output = '';
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    if (output.length <= LONGEST_OUTPUT) output += text;
  });
  child.stdin.end(input);

  let stopped = false;
  const stop = (): void => {
    stopped = true;
    void child.stop();
  };
  const timer = setTimeout(stop, timeoutMs);
  signal.addEventListener('abort', stop);
  const how = await child.exited;
  clearTimeout(timer);
  signal.removeEventListener('abort', stop);
  await endStrays(id);

  output = withinLimit(output, 'Ask for less.').trimEnd();
  if (stopped) throw new Error(`${output}\nIt was stopped after ${prettyMs(timeoutMs)}.`.trim());
  return { output, how };
}
