import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'plist';
import { ask, order, RESTART_AFTER_SECONDS, STOP_WITHIN_SECONDS, type SystemService } from './system.ts';

const NEXT_STEP = "A service needs this user's desktop session: log in at the Mac's screen, and try again.";

/** A launch agent: the agent's, or without a name the manager's. */
export function launchd(name: string | undefined): SystemService {
  const label = name ? `dev.agentkit.${name}` : 'dev.agentkit';
  const file = join(homedir(), 'Library/LaunchAgents', `${label}.plist`);
  const domain = `gui/${process.getuid?.()}`;
  const target = `${domain}/${label}`;
  const launchctl = (...args: string[]): Promise<void> => order(['launchctl', ...args], NEXT_STEP);
  const state = (): Promise<string> => ask(['launchctl', 'print', target]);

  /** bootout returns before the job has gone, and until then its label cannot be loaded again. */
  async function unload(): Promise<void> {
    await ask(['launchctl', 'bootout', target]);
    const deadline = Date.now() + (STOP_WITHIN_SECONDS + 5) * 1000;
    while (Date.now() < deadline && (await state())) await sleep(200);
  }

  return {
    file,
    async install(command, prepare) {
      await launchctl('print', domain);
      await unload();
      prepare();
      const job = {
        Label: label,
        ProgramArguments: command,
        RunAtLoad: true,
        KeepAlive: true,
        ThrottleInterval: RESTART_AFTER_SECONDS,
        ExitTimeOut: STOP_WITHIN_SECONDS,
      };
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, `${build(job)}\n`, { mode: 0o644 });
      await launchctl('enable', target);
      await launchctl('bootstrap', domain, file);
    },
    async uninstall() {
      await unload();
      rmSync(file);
    },
    isRunning: async () => /^\s*state = running$/m.test(await state()),
  };
}
