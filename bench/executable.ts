import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { isLocked } from '../client/os/lock.ts';
import { serverFiles, serverFolder } from '../client/temporal/files.ts';
import type { Run } from '../domain/run/events.ts';
import { PROJECT } from '../harness/environment.ts';
import type { Sandbox } from '../harness/sandbox.ts';
import { until } from '../harness/until.ts';
import { type Figure, formatted, median, timed, under } from './figure.ts';
import { scaled } from './scale.ts';

const FIRST_STARTS = 3;
const LATER_STARTS = 5;

/** The triage example as an executable. Each start ends when the agent works, and begins with no Temporal running. */
export async function executable(sandbox: Sandbox): Promise<Figure[]> {
  let path = '';
  const pack = async (): Promise<void> => {
    const args = ['package', join(PROJECT, 'examples/ticket-triage'), '-o', sandbox.folder];
    const { stdout, stderr } = await sandbox.cli(args, {
      env: { AGENTKIT_PACKAGE_CACHE: join(sandbox.folder, 'cache') },
    });
    path = /^Wrote (.+) \(/.exec(stdout)?.[1] ?? assert.fail(stderr);
  };
  const [cold, warm] = [await timed(pack), await timed(pack)];

  const start = async (home: number): Promise<number> => {
    const AGENTKIT_HOME = join(sandbox.folder, `home-${home}`);
    const env = {
      AGENTKIT_HOME,
      AGENTKIT_TEMPORAL_BIN: '',
      AGENTKIT_TEMPORAL_LINGER: '0',
      DESK_WEBHOOK_SECRET: 'made up',
    };
    const server = sandbox.launch(['--port=0'], { command: [path], env });
    const ms = await timed(() => server.said(/ is running\./));
    assert.equal((await server.post<Run>('/api/runs')).body.status, 'done');
    await server.stop();
    const { keeperLock } = serverFiles(serverFolder({ AGENTKIT_PACKAGED_AGENT: AGENTKIT_HOME }));
    await until(() => !isLocked(keeperLock));
    return ms;
  };
  const [first, later]: [number[], number[]] = [[], []];
  for (let home = 0; home < scaled(FIRST_STARTS); home++) first.push(await start(home));
  while (later.length < scaled(LATER_STARTS)) later.push(await start(0));

  return [
    under('An executable, MB', statSync(path).size / 1e6, 175, 1),
    under('Packaging with an empty cache, s', cold / 1000, 40, 1),
    { name: 'Packaging again, s', ours: formatted(warm / 1000, 1) },
    under("An executable's first start, s", median(first) / 1000, 5, 2),
    under("An executable's later starts, s", median(later) / 1000, 2, 2),
  ];
}
