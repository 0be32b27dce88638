import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { writeFiles } from '../../harness/environment.ts';

// It writes down what it is told and starts nothing. The tests start what the service's file says.
const STAND_IN = `#!/bin/sh
here=\${0%/*}
case "$*" in
  *is-active*) if [ -e "$here/loaded" ]; then echo active; else echo inactive; exit 3; fi; exit ;;
  print*dev.agentkit*) [ -e "$here/loaded" ] && echo '  state = running'; exit ;;
  show-user*) cat "$here/linger"; exit ;;
esac
if [ -e "$here/no-session" ]; then echo 'Failed to connect to bus' >&2; exit 1; fi
case "$*" in
  *enable*) [ -e "$here/on-enable" ] && . "$here/on-enable" ;;
  *restart*|bootstrap*) : > "$here/loaded" ;;
  *disable*|bootout*) rm -f "$here/loaded" ;;
esac
echo "\${0##*/} $*" >> "$here/orders"
`;

/** Puts stand-ins for systemctl, launchctl and loginctl first on the sandbox's PATH. */
export function standInServiceManager(sandbox) {
  const folder = join(sandbox.folder, 'system');
  for (const name of ['systemctl', 'launchctl', 'loginctl']) {
    writeFiles(folder, { [name]: STAND_IN });
    chmodSync(join(folder, name), 0o755);
  }
  Object.assign(sandbox.env, { PATH: `${folder}:${sandbox.env.PATH}`, SHELL: '/bin/sh' });
  const path = (name) => join(folder, name);
  return {
    set: (name, text = '') => writeFiles(folder, { [name]: text }),
    clear: (...names) => names.map((name) => rmSync(path(name), { force: true })),
    isLoaded: () => existsSync(path('loaded')),
    orders: () => (existsSync(path('orders')) ? readFileSync(path('orders'), 'utf8').trim().split('\n') : []),

    /** Starts a service's command as the system would, with next to no environment. */
    start([program, ...args]) {
      const child = spawn(program, args, {
        env: { HOME: sandbox.env.HOME, PATH: '/usr/bin:/bin' },
        cwd: '/',
        stdio: 'ignore',
      });
      return { child, exited: once(child, 'exit').then(([code]) => code) };
    },

    /** Has systemd check a unit, which needs no running systemd, and gives the command line as systemd read it. */
    commandOfUnit(file) {
      const verify = (more) =>
        execaSync('systemd-analyze', ['--user', 'verify', file], {
          env: { PATH: '/usr/bin:/bin', HOME: sandbox.env.HOME, XDG_RUNTIME_DIR: sandbox.env.TMPDIR, ...more },
          extendEnv: false,
          all: true,
        }).all;
      expect(verify()).toBe('');
      const line = /Command Line: (.*)/.exec(verify({ SYSTEMD_LOG_LEVEL: 'debug' }))[1];
      const words = execaSync('/bin/sh', ['-c', `printf '%s\\0' ${line}`]).stdout.split('\0');
      // Variables are expanded at the start, and none is set.
      return words.slice(0, -1).map((word) => word.replace(/\$(\$|\{\w+\})/g, (_, name) => (name === '$' ? '$' : '')));
    },

    /** By Python's parser, which shares nothing with the one that wrote it. */
    readPlist(file) {
      const program = 'import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))';
      return JSON.parse(execaSync('python3', ['-c', program], { inputFile: file }).stdout);
    },
  };
}
