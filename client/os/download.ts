import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { extract } from 'tar';
import { causeOf, messageOf, UserError } from '../../domain/errors.ts';
import { sha256 } from '../digest.ts';
import { proxiedFetch } from './proxied-fetch.ts';

/** One file in a `.tar.gz` that lies beside a list of SHA-256 sums. */
export interface ReleasedFile {
  release: string;
  checksums: string;
  asset: string;
  member: string;
  /** The next step after any failure. */
  advice: string;
}

/** Unpacks the file into `folder`, once its archive matches the checksum. Returns its path. */
export async function downloadVerified(folder: string, wanted: ReleasedFile): Promise<string> {
  const { release, checksums, asset, member, advice } = wanted;
  const lines = (await download(`${release}/${checksums}`, advice)).toString().split('\n');
  const expected = lines.map((line) => line.trim().split(/\s+/)).find(([, name]) => name === asset)?.[0];
  if (!expected) throw new UserError(`${release}/${checksums} does not list ${asset}. ${advice}`);

  const archive = await download(`${release}/${asset}`, advice);
  if (sha256(archive) !== expected) {
    throw new UserError(`${release}/${asset} does not match its checksum, so it was not installed. ${advice}`);
  }

  const file = join(folder, asset);
  await writeFile(file, archive);
  await extract({ file, cwd: folder, strict: true, preserveOwner: false, filter: (path) => join(path) === member });
  if (existsSync(join(folder, member))) return join(folder, member);
  throw new UserError(`${release}/${asset} has no file named ${member}. ${advice}`);
}

async function download(url: string, advice: string): Promise<Buffer> {
  try {
    const response = await proxiedFetch(url);
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return Buffer.from(await response.arrayBuffer());
  } catch (error) {
    throw new UserError(`Cannot download ${url}: ${messageOf(causeOf(error))}. ${advice}`);
  }
}
