import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { extract } from 'tar';
import { messageOf, UserError } from '../../domain/errors.ts';
import type { BinaryOptions } from './binary.ts';

const RELEASES = 'https://github.com/temporalio/cli/releases/download';
const ADVICE =
  'Try again, set AGENTKIT_TEMPORAL_MIRROR to a mirror of the releases, or install the Temporal CLI and set AGENTKIT_TEMPORAL_BIN.';

/** Unpacks Temporal's own release into `folder`, once it matches the release's checksum. Returns the binary's path. */
export async function downloadRelease(folder: string, options: Required<BinaryOptions>): Promise<string> {
  const { env, onProgress, version } = options;
  const release = `${(env.AGENTKIT_TEMPORAL_MIRROR || RELEASES).replace(/\/+$/, '')}/v${version}`;
  const asset = `temporal_cli_${version}_${process.platform}_${process.arch === 'x64' ? 'amd64' : process.arch}.tar.gz`;

  onProgress(`Downloading Temporal ${version} from ${release} (first use only)...`);
  const checksums = (await download(`${release}/checksums.txt`)).toString().split('\n');
  const expected = checksums.map((line) => line.trim().split(/\s+/)).find(([, name]) => name === asset)?.[0];
  if (!expected) throw new UserError(`${release}/checksums.txt does not list ${asset}. ${ADVICE}`);

  const archive = await download(`${release}/${asset}`);
  if (createHash('sha256').update(archive).digest('hex') !== expected) {
    throw new UserError(`${release}/${asset} does not match its checksum, so it was not installed. ${ADVICE}`);
  }

  const file = join(folder, asset);
  const binary = join(folder, 'temporal');
  await writeFile(file, archive);
  await extract({ file, cwd: folder, strict: true, preserveOwner: false }, ['temporal']);
  if (!existsSync(binary)) throw new UserError(`${release}/${asset} has no file named temporal. ${ADVICE}`);
  return binary;
}

async function download(url: string): Promise<Buffer> {
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return Buffer.from(await response.arrayBuffer());
  } catch (error) {
    // fetch says only "fetch failed", and keeps the reason in `cause`.
    const reason = error instanceof Error && error.cause ? error.cause : error;
    throw new UserError(`Cannot download ${url}: ${messageOf(reason)}. ${ADVICE}`);
  }
}
