import { existsSync } from 'node:fs';
import { loadAgent } from '../../client/agent/load.ts';
import { distFile } from '../../client/dist-file.ts';
import { packagedAgent, packagedPath } from '../../client/packaged.ts';
import { UserError } from '../../domain/errors.ts';
import { toolFindings } from '../doctor/tools.ts';
import { print, stderrLog } from '../output.ts';

const LACKS_A_FILE = /MODULE_NOT_FOUND|Cannot find (module|package)/;

/** What `agentkit package` has a new executable do, in a scratch folder. It prints warnings, and throws on a fault. */
export async function selfTest({ temporal }: { temporal?: boolean }): Promise<void> {
  const agent = loadAgent(packagedAgent() ?? '');
  // Any other server is not in the executable, and starting it might install or contact something.
  const scripts = Object.entries(agent.spec.tools).filter(
    ([, tool]) => tool.type === 'stdio' && tool.command === 'node',
  );
  const spec = { ...agent.spec, tools: Object.fromEntries(scripts), allow: [], approve: [] };
  const findings = await toolFindings({ ...agent, spec, workdir: packagedPath(agent.folder, 'work') });
  for (const { subject, verdict, detail } of findings) {
    if (verdict === 'ok') continue;
    if (LACKS_A_FILE.test(detail)) {
      throw new UserError(
        `${subject} needs a file that is not shipped. Put it in the agent's folder, or list its package in a package.json there and run "npm install".\n${detail}`,
      );
    }
    print(`${subject} could not be tried. ${detail}`);
  }
  if (!existsSync(distFile('ui/index.html'))) throw new Error('The pages are missing.');
  if (temporal) await startWorker();
}

/** This takes the server, the native addon and the workflow bundle. */
async function startWorker(): Promise<void> {
  const { withTemporal } = await import('../start-up.ts');
  const { TemporalWorkers } = await import('../../worker/temporal-workers.ts');
  await withTemporal(async (temporal, defer) => {
    const workers = await TemporalWorkers.connect(temporal, stderrLog());
    defer(() => workers.close());
    await (await workers.pollAgent('smoke-test', {})).stop();
  });
}
