import { engineFor, engineNamed } from '../../activities/engines/index.ts';
import { holdOn } from '../../client/agent/holds.ts';
import { type Agent, requireVariables } from '../../client/agent/load.ts';
import { holdsPort } from '../../client/agent/ports.ts';
import { messageOf, UserError } from '../../domain/errors.ts';
import { isOutage } from '../../domain/hold.ts';
import { type Address, listen } from '../../server/listen.ts';
import { examine, type Finding, lacksVariable, versionOf } from './finding.ts';

export function variableFinding(agent: Agent): Promise<Finding> {
  return examine('variables', () => {
    requireVariables(agent);
    return 'all are set';
  });
}

export async function engineFindings(agent: Agent): Promise<Finding[]> {
  const { engine: name } = agent.spec;
  const program = await examine('engine', async () => {
    const command = engineFor(agent).command?.();
    return command ? `${name}, ${await versionOf(command, 'Install it again.')}` : name;
  });
  if (program.verdict === 'failed')
    return [program, { subject: 'sign-in', verdict: 'skipped', detail: 'It needs the engine.' }];
  const signIn = await examine('sign-in', async () => {
    const payer = await engineNamed(name)
      .billing(agent)
      .catch((error) => {
        throw new UserError(
          `The engine did not say who is signed in: ${messageOf(error)}\nUpdate it, or install it again.`,
        );
      });
    if (payer.startsWith('nobody')) throw new UserError(`Runs would be billed to ${payer}.`);
    return `billed to ${payer}`;
  });
  return [program, signIn];
}

export async function portFindings(agent: Agent, port: number | undefined): Promise<Finding[]> {
  const { http, webhooks } = agent.spec.interfaces;
  const addresses = { 'HTTP port': http && { ...http, port: port ?? http.port }, 'webhook port': webhooks };
  const findings: Finding[] = [];
  // Each stays open until all are tried, so that two which clash are found out.
  const opened: (() => void)[] = [];
  const look = async (address: Address): Promise<string> => {
    if (holdsPort(agent, address.port)) return `${address.port} is held by this agent, which is running`;
    opened.push((await listen(() => {}, address)).close);
    return address.port === 0 ? 'a free one is picked at each start' : `${address.port} is free`;
  };
  for (const [subject, address] of Object.entries(addresses)) {
    if (!address) continue;
    if (agent.unset.some(({ key }) => key.startsWith('interfaces'))) findings.push(lacksVariable(subject));
    else findings.push(await examine(subject, () => look(address)));
  }
  for (const close of opened) close();
  return findings;
}

export function holdFinding(agent: Agent): Promise<Finding> {
  return examine('hold', () => {
    const hold = holdOn(agent);
    if (!hold) return 'none';
    const retry = isOutage(hold) ? `\nThe agent tries again by itself, or at once after "agentkit resume".` : '';
    throw new UserError(hold.message + retry);
  });
}
