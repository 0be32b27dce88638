import { isSea } from 'node:sea';
import { UserError } from '../domain/errors.ts';
import { printable } from './output.ts';
import { withOwnName } from './own-command.ts';
import { program } from './program.ts';

export async function main(): Promise<never> {
  // A reader that has gone, as in `agentkit runs | head`, must not take a working agent down.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

  try {
    if (isSea()) await (await import('./executable/move-in.ts')).moveIn();
    await program().parseAsync();
  } catch (error) {
    const message = error instanceof UserError ? error.message : String(error instanceof Error ? error.stack : error);
    process.stderr.write(`agentkit: ${printable(withOwnName(message))}\n`);
    process.exitCode = 1;
  }
  // Whatever is still open, such as a poll that Temporal has not answered, is not worth waiting for.
  await Promise.all(
    [process.stdout, process.stderr].map((stream) => new Promise((flushed) => stream.write('', flushed))),
  );
  process.exit();
}

/** For the build, which saves what V8 has compiled by the end of this. */
export async function loadUsualCommands(): Promise<void> {
  program().helpInformation();
  await Promise.all([import('./commands/check.ts'), import('./commands/once.ts'), import('./commands/serve.ts')]);
}
