import { HOST_PLATFORM } from '../../client/os/host-platform.ts';
import { UserError } from '../../domain/errors.ts';
import { PLATFORMS, type Platform } from '../../domain/platforms.ts';

export interface Target {
  name: Platform;
  /** As Node calls them. */
  platform: 'linux' | 'darwin';
  arch: 'x64' | 'arm64';
  isHost: boolean;
}

export function targetFor(chosen: Platform | undefined): Target {
  const name = chosen ?? PLATFORMS.find((platform) => platform === HOST_PLATFORM);
  if (!name)
    throw new UserError(`No executable runs on ${HOST_PLATFORM}. Give --platform with one of ${PLATFORMS.join(', ')}.`);
  const platform = name.startsWith('macos') ? 'darwin' : 'linux';
  if (platform === 'darwin' && process.platform !== 'darwin') {
    throw new UserError(`A ${name} executable must be signed, which takes a Mac. Run this command on one.`);
  }
  return { name, platform, arch: name.endsWith('x64') ? 'x64' : 'arm64', isHost: name === HOST_PLATFORM };
}
