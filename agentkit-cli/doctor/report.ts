import type { Agent } from '../../client/agent/load.ts';
import { messageOf, UserError } from '../../domain/errors.ts';
import { connectTo } from '../../worker/report/transport.ts';
import { type Finding, lacksVariable } from './finding.ts';

const PATIENCE_MS = 10_000;

/** Goes as far as the certificate. A check-in would pose as the agent, so the token is not tried. */
export async function reportFindings({ spec: { report }, unset }: Agent): Promise<Finding[]> {
  const subject = 'report';
  if (unset.some(({ key }) => key.startsWith(subject))) return [lacksVariable(subject)];
  if (!report) return [];
  const { origin } = new URL(report.url);
  try {
    (await connectTo(report, AbortSignal.timeout(PATIENCE_MS))).destroy();
    return [{ subject, verdict: 'ok', detail: `${origin} answers` }];
  } catch (error) {
    if (error instanceof UserError) return [{ subject, verdict: 'failed', detail: `${origin}: ${error.message}` }];
    const detail = `${origin} does not answer: ${messageOf(error)}\nStart the manager. The agent reports once it is there.`;
    return [{ subject, verdict: 'warning', detail }];
  }
}
