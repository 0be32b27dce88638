import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { digest, sha256 } from '../../client/digest.ts';
import { PINNED_VERSION } from '../../client/temporal/binary.ts';
import type { Log } from '../../worker/log.ts';
import { sign } from '../executable/node-copy.ts';
import { writePayload } from '../executable/payload.ts';
import type { AgentPart } from './agent-part.ts';
import { executableWith } from './blank.ts';
import { nodeBinary } from './node-binary.ts';
import { runtimePart } from './runtime-part.ts';
import { smokeTest } from './smoke-test.ts';
import type { Target } from './target.ts';
import { temporalPart } from './temporal-part.ts';

interface Order {
  name: string;
  agent: AgentPart;
  target: Target;
  scratch: string;
  log: Log;
}

/** Writes an executable, signs it if it is for macOS, and tries it if it can run here. */
export async function buildExecutable(path: string, { name, agent, target, scratch, log }: Order): Promise<void> {
  const node = await nodeBinary(target, log.info);
  const [temporal, runtime] = await Promise.all([temporalPart(target, log.info), runtimePart(target, log.info)]);
  const runtimeId = digest(node.id, basename(runtime));
  const { files, links, archive } = agent;
  const build = digest(runtimeId, links, sha256(archive));
  const payload = writePayload(
    {
      name,
      build,
      builtAt: new Date().toISOString(),
      runtime: runtimeId,
      temporalVersion: PINNED_VERSION,
      files,
      links,
    },
    { runtime: readFileSync(runtime), temporal: readFileSync(temporal), agent: archive },
  );

  await writeFile(path, await executableWith(payload, { target, node, onProgress: log.info }), { mode: 0o755 });
  if (target.platform === 'darwin') sign(path);
  const addon = target.isHost ? undefined : Object.keys(files).find((file) => file.endsWith('.node'));
  if (addon) log.warn(`${addon} is native code, and is shipped as it is. Check that it was built for ${target.name}.`);
  if (!target.isHost) return log.info(`A ${target.name} executable cannot run here, so it has not been tried.`);
  log.info('Trying the executable...');
  for (const warning of await smokeTest(path, scratch, digest(runtimeId, basename(temporal)))) log.warn(warning);
}
