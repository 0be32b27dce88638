import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import which from 'which';
import { exitedWell, spawnGuarded } from '../os/guarded-process.ts';
import { type Lock, tryLock, waitForLock } from '../os/lock.ts';
import { stageFile } from '../os/staged-file.ts';
import type { BinaryOptions } from './binary.ts';
import { downloadRelease } from './release.ts';

type Options = Required<BinaryOptions>;

/** Fetches into a staging folder under a lock, so `binary` is either whole or absent. */
export async function install(binary: string, options: Options): Promise<void> {
  const staging = join(dirname(binary), 'staging');
  const lock = await takeTurn(join(dirname(binary), 'install.lock'), options);
  const obtain = async (): Promise<string> =>
    (await fromCondaForge(staging, lock, options)) ?? downloadRelease(staging, options);
  if (await stageFile(binary, staging, obtain).finally(lock.release))
    options.onProgress(`Temporal ${options.version} is installed in ${dirname(binary)}.`);
}

async function takeTurn(path: string, { onProgress }: Options): Promise<Lock> {
  const lock = tryLock(path);
  if (lock) return lock;
  onProgress('Waiting for another agentkit process to fetch Temporal...');
  return waitForLock(path);
}

async function fromCondaForge(staging: string, holding: Lock, options: Options): Promise<string | undefined> {
  const { env, onProgress, version } = options;
  const micromamba = await which('micromamba', { path: env.PATH, nothrow: true });
  if (!micromamba) return undefined;

  onProgress(`Fetching Temporal ${version} from conda-forge (first use only)...`);
  const prefix = join(staging, 'prefix');
  const args = ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge'];
  const installer = spawnGuarded(micromamba, [...args, `temporalio-cli==${version}`], {
    // Its own cache would keep a second copy of a 600 MB file.
    env: { ...env, CONDA_PKGS_DIRS: join(staging, 'packages') },
    holding,
  });
  installer.stdout.resume();
  const end = await installer.exited;
  const binary = join(prefix, 'bin', 'temporal');
  if (exitedWell(end) && existsSync(binary)) return binary;
  onProgress(`micromamba ${end}`);
  return undefined;
}
