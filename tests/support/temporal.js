import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execaNode, execaSync } from 'execa';
import { temporalBinary } from '../../client/temporal/binary.ts';
import { connect } from '../../client/temporal/connect.ts';
import { serverFiles, serverFolder } from '../../client/temporal/files.ts';

const cleanups = [];

export function onCleanup(step) {
  cleanups.push(step);
}

export async function cleanUp() {
  while (cleanups.length > 0) await cleanups.pop()();
}

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'agentkit-temporal-'));
  onCleanup(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** A home that does not exist yet. Its processes end with the test. */
export async function newHome({ name = 'home', env: extra } = {}) {
  const env = {
    PATH: process.env.PATH,
    AGENTMGR_HOME: join(scratchFolder(), name),
    AGENTKIT_TEMPORAL_BIN: await temporalBinary(),
    AGENTKIT_TEMPORAL_LINGER: '0',
    ...extra,
  };
  const files = serverFiles(serverFolder(env));
  const serverPid = () => readPid(files.pid);
  // A kill spares each test the second that the server takes to stop.
  onCleanup(async () => {
    const pid = serverPid();
    if (!pid || !isAlive(pid)) return;
    process.kill(pid, 'SIGKILL');
    await until(() => !serverPid());
  });

  return {
    env,
    files,
    serverPid,
    keeperPid: () => Number(ps('ppid', serverPid())),
    async connect(overrides, onProgress) {
      const temporal = await connect({ env: { ...env, ...overrides }, onProgress });
      onCleanup(temporal.close);
      return temporal;
    },
    /** Connects from a process of its own, which stays until it is killed. */
    async spawnUser() {
      const program = new URL('temporal-user.js', import.meta.url);
      const user = execaNode(program, { env, extendEnv: false, nodeOptions: [], reject: false });
      const kill = async () => {
        user.kill('SIGKILL');
        await user;
      };
      onCleanup(kill);
      return { address: await user.getOneMessage(), kill };
    },
  };
}

export async function until(condition) {
  const deadline = Date.now() + 30_000;
  for (;;) {
    const value = await condition();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${condition}`);
    await sleep(10);
  }
}

/** A zombie counts as dead: a container may have nothing that reaps it. */
export function isAlive(pid) {
  return /^[^Z]/.test(ps('stat', pid));
}

export function startWorkflow({ client }, workflowId, options) {
  return client.workflow.start('idle', { workflowId, taskQueue: 'unpolled', ...options });
}

export async function statusOf({ client }, workflowId) {
  return (await client.workflow.getHandle(workflowId).describe()).status.name;
}

function ps(field, pid) {
  return execaSync('ps', ['-o', `${field}=`, '-p', String(pid)], { reject: false }).stdout.trim();
}

function readPid(path) {
  try {
    return Number(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}
