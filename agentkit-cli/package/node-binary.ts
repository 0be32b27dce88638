import { open } from 'node:fs/promises';
import { digest } from '../../client/digest.ts';
import { downloadVerified } from '../../client/os/download.ts';
import { cached, stampOf } from './cache.ts';
import type { Target } from './target.ts';

const RELEASES = 'https://nodejs.org/dist';
const SINGLE_ARCHITECTURE_MACH_O = 0xfeedfacf;

export interface NodeBinary {
  id: string;
  path(): Promise<string>;
}

/** Node for the target, in the version that runs here, since only that version can prepare a script for it. */
export async function nodeBinary(target: Target, onProgress: (line: string) => void): Promise<NodeBinary> {
  if (target.isHost && (await isBuiltLikeARelease())) {
    return { id: digest(stampOf(process.execPath)), path: async () => process.execPath };
  }
  const release = `${(process.env.AGENTKIT_NODE_MIRROR || RELEASES).replace(/\/+$/, '')}/${process.version}`;
  const id = `node-${process.version}-${target.platform}-${target.arch}`;
  const download = (scratch: string): Promise<string> => {
    onProgress(`Downloading Node for ${target.name} from ${release} (first use only)...`);
    return downloadVerified(scratch, {
      release,
      checksums: 'SHASUMS256.txt',
      asset: `${id}.tar.gz`,
      member: `${id}/bin/node`,
      advice: 'Try again, or set AGENTKIT_NODE_MIRROR to a mirror of the releases.',
    });
  };
  return { id, path: () => cached('node', id, download) };
}

/** A distribution's Node needs that system's libraries, and a Mac's may hold two architectures. */
async function isBuiltLikeARelease(): Promise<boolean> {
  const settings = Object.entries(process.config.variables);
  if (settings.some(([name, value]) => name.startsWith('node_shared') && String(value) === 'true')) return false;
  if (process.platform !== 'darwin') return true;
  const file = await open(process.execPath);
  const { buffer: header } = await file.read(Buffer.alloc(4)).finally(() => file.close());
  return header.readUInt32LE() === SINGLE_ARCHITECTURE_MACH_O;
}
