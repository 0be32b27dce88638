import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { OWN_VARIABLES } from '../../activities/environment.ts';
import { UserError } from '../../domain/errors.ts';
import { cached } from './cache.ts';

/**
 * Has a new executable unpack itself, load its agent and start its Node tools. It also starts its Temporal server and
 * a worker, unless the same ones have passed before. Returns its warnings.
 */
export async function smokeTest(executable: string, scratch: string, constantParts: string): Promise<string[]> {
  const inherited = Object.entries(process.env).filter(([name]) => !OWN_VARIABLES.test(name));
  const run = async (args: string[], env: Record<string, string>): Promise<string[]> => {
    const { failed, stdout, stderr, shortMessage } = await execa(executable, ['smoke-test', ...args], {
      env: { ...Object.fromEntries(inherited), AGENTKIT_HOME: join(scratch, 'home'), ...env },
      extendEnv: false,
      stdin: 'ignore',
      reject: false,
      timeout: 180_000,
    });
    if (!failed) return stdout.split('\n').filter(Boolean);
    const reason = /^agentkit: (.*)/ms.exec(stderr)?.[1] ?? `${shortMessage}\n${stderr}`;
    throw new UserError(`The executable failed its test, so it was not kept. ${reason}`);
  };

  let warnings: string[] | undefined;
  await cached('passed', constantParts, async (folder) => {
    warnings = await run(['--temporal'], { AGENTKIT_TEMPORAL_LINGER: '0' });
    await writeFile(join(folder, 'passed'), '');
    return join(folder, 'passed');
  });
  // With a server named, its own is not unpacked.
  return warnings ?? run([], { AGENTKIT_TEMPORAL_BIN: 'unused' });
}
