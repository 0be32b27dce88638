import { refuseUnseen } from '../../activities/builder/review.ts';
import { type Agent, loadAgent } from '../../client/agent/load.ts';
import { createMask } from '../../domain/agent/mask.ts';
import { plural } from '../../domain/text.ts';
import { engineFindings, holdFinding, portFindings, variableFinding } from '../doctor/agent.ts';
import { examine, type Finding } from '../doctor/finding.ts';
import { reportFindings } from '../doctor/report.ts';
import { temporalFindings } from '../doctor/temporal.ts';
import { toolFindings } from '../doctor/tools.ts';
import { print, printJson } from '../output.ts';
import { withOwnName } from '../own-command.ts';

const VERDICT_WIDTH = 9;
const SUBJECT_WIDTH = 16;

/** Tries all that a run needs but the model. It takes none of the agent's locks, so it works beside a running one. */
export async function doctor(reference: string, { port, json }: { port?: number; json?: boolean }): Promise<void> {
  let agent: Agent | undefined;
  const definition = await examine('definition', () => {
    const loaded = loadAgent(reference);
    // Its tool servers are about to be started.
    refuseUnseen(loaded);
    agent = loaded;
    return agent.file;
  });
  const mask = createMask(agent?.secrets ?? {});
  const checks = [definition, ...(agent ? checksOf(agent, port) : []), temporalFindings()];

  let failures = 0;
  for (const check of checks) {
    for (const finding of mask([await check].flat())) {
      if (finding.verdict === 'failed') failures++;
      if (json) printJson(finding);
      else print(withOwnName(lineOf(finding)));
    }
  }
  if (!json) print(failures > 0 ? `\n${plural(failures, 'check')} failed.` : '\nNo check failed.');
  if (failures > 0) process.exitCode = 1;
}

/** They all start at once, and are shown in this order. */
function checksOf(agent: Agent, port: number | undefined): Promise<Finding | Finding[]>[] {
  return [
    variableFinding(agent),
    engineFindings(agent),
    toolFindings(agent),
    portFindings(agent, port),
    holdFinding(agent),
    reportFindings(agent),
  ];
}

function lineOf({ verdict, subject, detail }: Finding): string {
  const indent = ' '.repeat(VERDICT_WIDTH + SUBJECT_WIDTH + 1);
  return `${verdict.padEnd(VERDICT_WIDTH)}${subject.padEnd(SUBJECT_WIDTH)} ${detail.replaceAll('\n', `\n${indent}`)}`;
}
