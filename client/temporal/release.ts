import { downloadVerified } from '../os/download.ts';
import type { BinaryOptions } from './binary.ts';

const RELEASES = 'https://github.com/temporalio/cli/releases/download';
const MIRROR_ADVICE = 'Try again, or set AGENTKIT_TEMPORAL_MIRROR to a mirror of the releases.';

/** Unpacks Temporal's own release into `folder`, once it matches the release's checksum. Returns the binary's path. */
export function downloadRelease(
  folder: string,
  { env, onProgress, version }: Required<BinaryOptions>,
  { platform, arch }: { platform: string; arch: string } = process,
): Promise<string> {
  const release = `${(env.AGENTKIT_TEMPORAL_MIRROR || RELEASES).replace(/\/+$/, '')}/v${version}`;
  const isForHost = platform === process.platform && arch === process.arch;
  onProgress(`Downloading Temporal ${version} from ${release} (first use only)...`);
  return downloadVerified(folder, {
    release,
    checksums: 'checksums.txt',
    asset: `temporal_cli_${version}_${platform}_${arch === 'x64' ? 'amd64' : arch}.tar.gz`,
    member: 'temporal',
    advice: `${MIRROR_ADVICE}${isForHost ? ' Or install the Temporal CLI and set AGENTKIT_TEMPORAL_BIN.' : ''}`,
  });
}
