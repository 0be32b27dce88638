import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeJson } from '../../client/os/json-file.ts';
import { UserError } from '../../domain/errors.ts';
import { print, stderrLog } from '../output.ts';
import { requireOwner } from '../owner.ts';
import { allInstalled, keepNote, refuseNamesake, remove, serviceNameOf, systemService } from '../service/installed.ts';
import { ENDED, linesSince } from '../service/log.ts';
import { planService, type Wish } from '../service/plan.ts';
import { throughLoginShell } from '../service/settings.ts';
import type { SystemService } from '../service/system.ts';
import { tryOut } from '../service/trial.ts';

const START_PATIENCE_MS = 60_000;
const LAST_LINES = 10;
const log = stderrLog();

export async function install(references: string[], wish: Wish): Promise<void> {
  requireOwner();
  const { note, settings } = planService(references, wish);
  refuseNamesake(note.name, note.folder);
  const { inherited, findings } = await tryOut(settings, `${note.settingsFile}.${process.pid}`);
  const failures = findings.flatMap(({ verdict, subject, detail }) =>
    verdict === 'failed' ? `${subject}: ${detail}` : [],
  );
  if (failures.length > 0)
    throw new UserError(['Nothing was installed, because this would fail in the service:', ...failures].join('\n- '));
  for (const { verdict, subject, detail } of findings) log[verdict === 'ok' ? 'info' : 'warn'](`${subject}: ${detail}`);
  // So that a token which is changed in the profile changes for the service too.
  for (const name of inherited) delete settings.variables[name];

  const service = systemService(note.name);
  await service.install(throughLoginShell('supervise', note.settingsFile), () => {
    writeJson(note.settingsFile, settings);
    keepNote(note);
  });
  // Not earlier: the service that it replaces may have been crashing until now.
  const since = new Date().toISOString();
  for (const { name, folder } of allInstalled()) {
    const wasRenamed = name && note.name && name !== note.name && folder === note.folder;
    if (wasRenamed) await remove(name);
  }
  print(`installed (${service.file})\nlog: ${note.log}`);
  const kept = Object.keys(settings.variables).sort();
  if (kept.length > 0) print(`kept from this terminal, in ${note.settingsFile}: ${kept.join(', ')}`);
  const advice = await service.advice?.();
  if (advice) log.warn(advice);
  await showStart(service, () => linesSince(note.log, since), wish.manager ? /sign in: / : / is running\.|Standing by/);
}

export async function status(reference: string, { manager }: { manager?: boolean }): Promise<void> {
  const name = manager ? undefined : serviceNameOf(reference);
  const service = systemService(name);
  if (!existsSync(service.file)) return print('not installed');
  const running = await service.isRunning();
  print(`installed (${service.file}); ${running ? 'running' : 'not running'}`);
  const note = allInstalled().find((installed) => installed.name === name);
  if (!note) return;
  print(`log: ${note.log}`);
  if (!running) for (const line of linesSince(note.log).slice(-LAST_LINES)) print(`  ${line}`);
  // An executable is one word, and nothing takes its place.
  const replaceable = note.command.length > 1 ? note.command : [];
  for (const path of [...note.command, note.settingsFile, note.folder].filter((named) => !existsSync(named))) {
    const effect = replaceable.includes(path)
      ? `${path} is gone, so the service starts only if your login shell finds another.`
      : `It cannot start, because ${path} is gone.`;
    log.warn(`${effect} Run "agentkit service install" again.`);
  }
  const advice = await service.advice?.();
  if (advice) log.warn(advice);
}

export async function uninstall(reference: string, { manager }: { manager?: boolean }): Promise<void> {
  requireOwner();
  const name = manager ? undefined : serviceNameOf(reference);
  const { file } = systemService(name);
  if (!existsSync(file)) return print('not installed');
  await remove(name);
  print(`uninstalled (${file})`);
}

/** Passes on the new service's first lines, which have its address and sign-in link, or why it cannot start. */
async function showStart(service: SystemService, read: () => string[], ready: RegExp): Promise<void> {
  const deadline = Date.now() + START_PATIENCE_MS;
  let shown = 0;
  for (let alive = true; alive && Date.now() < deadline;) {
    await sleep(300);
    alive = await service.isRunning();
    const lines = read();
    for (const line of lines.slice(shown)) print(line);
    shown = lines.length;
    if (lines.some((line) => ready.test(line))) return;
    if (lines.some((line) => line.startsWith(ENDED)))
      throw new UserError(
        'The service is installed and is being tried again, but it could not start. Mend the above, or uninstall it.',
      );
  }
  log.warn('It has not started yet. See "agentkit service status" and the log.');
}
