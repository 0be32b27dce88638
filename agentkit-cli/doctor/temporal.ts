import { PINNED_VERSION, temporalBinary } from '../../client/temporal/binary.ts';
import { externalServer } from '../../client/temporal/external.ts';
import { serverFiles, serverFolder } from '../../client/temporal/files.ts';
import { loadKey } from '../../client/temporal/key.ts';
import { readRecord } from '../../client/temporal/record.ts';
import { stderrLog } from '../output.ts';
import { withTemporal } from '../start-up.ts';
import { examine, type Finding, versionOf } from './finding.ts';

/** Gets to Temporal as a run would, so it fetches and starts the embedded server if need be. */
export async function temporalFindings(): Promise<Finding[]> {
  const needs = [
    await examine('Temporal binary', binary),
    await examine('Temporal key', async () => `from ${(await loadKey(process.env)).source}`),
  ];
  const subject = 'Temporal';
  if (needs.some(({ verdict }) => verdict === 'failed'))
    return [...needs, { subject, verdict: 'skipped', detail: 'It needs the binary and the key.' }];
  const connection = await examine(subject, () =>
    withTemporal(
      async ({ embedded, address, namespace }) =>
        `${embedded ? 'embedded, ' : ''}at ${address}, and the key fits namespace "${namespace}"`,
    ),
  );
  return [...needs, connection];
}

async function binary(): Promise<string> {
  if (externalServer(process.env)) return 'not needed, as the server is not the embedded one';
  const version = readRecord(serverFiles(serverFolder(process.env)))?.version ?? PINNED_VERSION;
  const path = await temporalBinary({ version, onProgress: stderrLog().info });
  const fix = process.env.AGENTKIT_TEMPORAL_BIN
    ? 'Point AGENTKIT_TEMPORAL_BIN at the Temporal CLI, or unset it.'
    : `Delete ${path} to have it fetched again.`;
  return versionOf([path], fix);
}
