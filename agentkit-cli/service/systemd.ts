import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { userFolder } from '../../activities/environment.ts';
import { ask, order, RESTART_AFTER_SECONDS, STOP_WITHIN_SECONDS, type SystemService } from './system.ts';

const NEXT_STEP =
  'A service needs systemd and a session of this user: log in as that user, not through su or sudo. Without systemd, have your own supervisor start "agentkit run".';

/** A user unit: the agent's, or without a name the manager's. */
export function systemd(name: string | undefined): SystemService {
  const unit = name ? `agentkit-${name}.service` : 'agentkit.service';
  const file = join(userFolder('CONFIG'), 'systemd/user', unit);
  const systemctl = (...args: string[]): Promise<void> => order(['systemctl', '--user', ...args], NEXT_STEP);
  return {
    file,
    async install(command, prepare) {
      await systemctl('daemon-reload');
      prepare();
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, unitText(name, command), { mode: 0o644 });
      await systemctl('daemon-reload');
      await systemctl('enable', unit);
      await systemctl('restart', unit);
    },
    async uninstall() {
      await systemctl('disable', '--now', unit);
      rmSync(file);
      await systemctl('daemon-reload');
    },
    isRunning: async () => (await ask(['systemctl', '--user', 'is-active', unit])) === 'active',
    async advice() {
      const linger = await ask(['loginctl', 'show-user', String(process.getuid?.()), '--property=Linger']);
      if (linger === 'Linger=yes') return undefined;
      return 'It stops when you log out, and does not start at boot. To change that, run "loginctl enable-linger".';
    },
  };
}

function unitText(name: string | undefined, command: string[]): string {
  return `[Unit]
Description=agentkit: ${name ?? 'the manager'}
# What stops it from starting, such as a network that is not up, may pass after any number of tries.
StartLimitIntervalSec=0

[Service]
ExecStart=${command.map(quoted).join(' ')}
Restart=always
RestartSec=${RESTART_AFTER_SECONDS}
TimeoutStopSec=${STOP_WITHIN_SECONDS}
# agentkit ends its own engines and tools, and systemd then kills what is left, such as the login shell's jobs.
# If that includes an embedded Temporal server which other agents use, they start it again.
KillMode=mixed
# One tool that runs out of memory must not stop the agent.
OOMPolicy=continue

[Install]
WantedBy=default.target
`;
}

/** systemd reads JSON's escapes, and expands % and $ even between quotes. */
function quoted(word: string): string {
  return JSON.stringify(word).replace(/[%$]/g, '$&$&');
}
