import { loadRunnable } from '../../worker/live-agent.ts';
import { reside, withPremises } from '../hosting.ts';
import { stderrLog } from '../output.ts';

/** Hosts an agent in the foreground until it is told to stop. */
export async function run(
  reference: string,
  options: { port?: number; host?: string; json?: boolean; wait?: boolean },
): Promise<void> {
  const agent = loadRunnable(reference);
  const log = stderrLog(options);
  await withPremises(log, (premises) =>
    reside(agent, premises, { log, port: options.port, host: options.host, attended: options.wait === true }),
  );
}
