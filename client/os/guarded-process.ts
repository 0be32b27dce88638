import { type ChildProcessByStdio, spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import type { Lock } from './lock.ts';

const STDERR_KEPT = 4000;

// A shell waits on a pipe from us (fd 3). When the pipe closes, by our choice or by our death, the shell ends the
// process group: TERM first, so that an engine stops its own children, and KILL after five seconds. `kill -0`
// takes a zombie for alive, and an orphan stays one for long where init is slow to reap, so /proc is asked first.
const GUARD = `(
  trap '' TERM
  read _ <&3
  kill -s TERM -- -$$
  tenths=0
  alive() { if [ -d /proc/self ]; then [ -e /proc/$$/exe ]; else kill -0 $$; fi; }
  while [ $tenths -lt 50 ] && alive; do sleep 0.1; tenths=$((tenths + 1)); done
  kill -s KILL -- -$$
) </dev/null >/dev/null 2>&1 &
exec "$@" 3<&- 4<&-`;

export interface GuardedOptions {
  cwd?: string;
  env: NodeJS.ProcessEnv;
  /** Stays locked until the process is gone, so that our successor never works beside it. */
  holding?: Lock;
}

export interface GuardedProcess {
  readonly pid: number | undefined;
  readonly stdin: Writable;
  readonly stdout: Readable;
  /** Resolves with a phrase such as "exited with code 1: <its last words>". Never rejects. */
  readonly exited: Promise<string>;
  stop(): Promise<void>;
}

/** Starts a process that dies with this one, even after `kill -9`. */
export function spawnGuarded(command: string, args: readonly string[], options: GuardedOptions): GuardedProcess {
  const child = spawn('/bin/sh', ['-c', GUARD, 'agentkit-guard', command, ...args], {
    cwd: options.cwd,
    env: options.env,
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe', options.holding?.fd ?? 'ignore'],
  }) as ChildProcessByStdio<Writable, Readable, Readable>;
  const trip = (): void => void child.stdio[3]?.destroy();

  let lastWords = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    lastWords = (lastWords + text).slice(-STDERR_KEPT);
  });
  // A write to a dead process fails here; `exited` reports the death.
  child.stdin.on('error', () => {});

  const exited = new Promise<string>((resolve) => {
    child.once('error', (error) => resolve(`could not start: ${error.message}`));
    child.once('exit', (code, signal) => {
      trip();
      const how = signal ? `was ended by ${signal}` : `exited with code ${code}`;
      const report = (): void => resolve(lastWords.trim() ? `${how}: ${lastWords.trim()}` : how);
      // The pipes close once its output is read, unless a grandchild still holds them.
      const patience = setTimeout(report, 500);
      child.once('close', () => {
        clearTimeout(patience);
        report();
      });
    });
  });

  return {
    pid: child.pid,
    stdin: child.stdin,
    stdout: child.stdout,
    exited,
    async stop() {
      trip();
      child.stdin.end();
      await exited;
    },
  };
}

/** Takes the phrase that `exited` gave. */
export function exitedWell(how: string): boolean {
  return how.startsWith('exited with code 0');
}
