import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { spawnGuarded } from '../../client/os/guarded-process.ts';
import { readJson } from '../../client/os/json-file.ts';
import { UserError } from '../../domain/errors.ts';
import { ownCommand, withOwnName } from '../own-command.ts';
import { stopRequested } from '../stop-signal.ts';
import { ENDED, ServiceLog } from './log.ts';
import { environmentOf, type Settings } from './settings.ts';

/** A grandchild may hold the pipe open for ever. */
const LAST_WORDS_MS = 2000;

/** Runs the service as a child, since only another process can write down all that a crashing one says. */
export async function supervise(settingsFile: string): Promise<void> {
  const settings = readJson<Settings>(settingsFile);
  if (!settings) throw new UserError(`${settingsFile} is gone. Run "agentkit service install" again.`);
  // Opening the log would make the folder again.
  if (!existsSync(settings.folder))
    throw new UserError(`${settings.folder} is gone. Put it back, or run "agentkit service uninstall".`);
  const log = new ServiceLog(settings.log);
  // `serve` refuses a path that leads nowhere, which would keep the Inbox and all its other agents down.
  const gone = settings.args[0] === 'serve' ? settings.agents.filter((file) => !existsSync(file)) : [];
  for (const file of gone)
    await log.write(
      withOwnName(`[service] ${file} is gone, and is left out. Run "agentkit service install --manager" again.`),
    );
  const args = settings.args.filter((word) => !gone.includes(word));
  const child = spawnGuarded('/bin/sh', ['-c', 'exec "$@" 2>&1', 'sh', ...ownCommand(), ...args], {
    cwd: settings.folder,
    env: environmentOf(settings),
  });
  let stopping = false;
  let how: string | undefined;
  void stopRequested().then(() => {
    stopping = true;
    if (child.pid && !how) process.kill(child.pid, 'SIGTERM');
  });

  const copied = (async () => {
    for await (const line of createInterface(child.stdout)) await log.write(line);
  })();
  how = await child.exited;
  await Promise.race([copied, sleep(LAST_WORDS_MS)]);
  await log.write(stopping ? '[service] Stopped.' : `${ENDED} ${how}.`);
  await log.close();
  if (!stopping) process.exitCode = 1;
}
