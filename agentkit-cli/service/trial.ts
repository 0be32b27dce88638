import { rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { loadAgent } from '../../client/agent/load.ts';
import { spawnGuarded } from '../../client/os/guarded-process.ts';
import { readJson, writeJson } from '../../client/os/json-file.ts';
import { createMask } from '../../domain/agent/mask.ts';
import { UserError } from '../../domain/errors.ts';
import { engineFindings, variableFinding } from '../doctor/agent.ts';
import type { Finding } from '../doctor/finding.ts';
import { toolFindings } from '../doctor/tools.ts';
import { userName } from '../owner.ts';
import { environmentOf, type Settings, throughLoginShell } from './settings.ts';

const PATIENCE_MS = 180_000;
const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export interface Trial {
  /** The kept variables that the login shell sets in the same way. */
  inherited: string[];
  /** Only those that would keep an agent from working count as failed. */
  findings: Finding[];
}

/** Looks at the agents from where the service would start: a login shell with nothing of this terminal. */
export async function tryOut(settings: Settings, draftFile: string): Promise<Trial> {
  const [shell, ...args] = throughLoginShell('inspect', draftFile);
  const user = userName();
  // The draft holds secrets, and a signal would skip `finally`.
  const interrupted = (signal: NodeJS.Signals): void => {
    rmSync(draftFile, { force: true });
    process.kill(process.pid, signal);
  };
  for (const signal of ENDING_SIGNALS) process.once(signal, interrupted);
  writeJson(draftFile, settings, { durable: false });
  // Guarded, so that a job which the profile leaves in the background is neither waited for nor left behind.
  const login = spawnGuarded(shell, args, {
    env: { HOME: homedir(), USER: user, LOGNAME: user, SHELL: shell, PATH: '/usr/bin:/bin' },
    cwd: homedir(),
  });
  login.stdin.end();
  login.stdout.resume();
  const patience = setTimeout(login.stop, PATIENCE_MS);
  try {
    const how = await login.exited;
    // The answer comes back in the file, because a profile may print anything.
    const trial = readJson<{ trial?: Trial }>(draftFile)?.trial;
    if (trial) return trial;
    throw new UserError(
      `Your login shell (${shell}) did not start agentkit, so nothing was installed. It ${how}\n` +
        'Mend its profile, or choose another shell for the service, as with "SHELL=/bin/sh agentkit service install".',
    );
  } finally {
    clearTimeout(patience);
    rmSync(draftFile, { force: true });
    for (const signal of ENDING_SIGNALS) process.off(signal, interrupted);
  }
}

/** The other end of `tryOut`. */
export async function inspect(draftFile: string): Promise<void> {
  const settings = readJson<Settings>(draftFile) as Settings;
  const inherited = Object.keys(settings.variables).filter((name) => process.env[name] === settings.variables[name]);
  Object.assign(process.env, environmentOf(settings));
  process.chdir(settings.folder);
  const findings: Finding[] = [];
  for (const file of settings.agents) findings.push(...(await findingsFor(file)));
  writeJson(draftFile, { trial: { inherited, findings } }, { durable: false });
}

async function findingsFor(file: string): Promise<Finding[]> {
  const agent = loadAgent(file);
  const { name, tools } = agent.spec;
  const programs = Object.keys(tools).filter((id) => tools[id]?.type === 'stdio');
  // A sign-in or a remote server can be mended while the service runs.
  const vital = ['variables', 'engine', ...programs.map((id) => `tools.${id}`)];
  const findings = (await Promise.all([variableFinding(agent), engineFindings(agent), toolFindings(agent)])).flat();
  return createMask(agent.secrets)(findings)
    .filter(({ subject, verdict }) => verdict === 'failed' || (subject === 'sign-in' && verdict === 'ok'))
    .map(({ subject, verdict, detail }) => ({
      subject: `${name}, ${subject}`,
      verdict: verdict === 'failed' && !vital.includes(subject) ? 'warning' : verdict,
      detail,
    }));
}
