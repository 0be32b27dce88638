import { LOOPBACK } from './probes.ts';
import { CODEC_PATH, UI_PATH } from './ui.ts';

const DYNAMIC_CONFIG = {
  'frontend.enableServerVersionCheck': false,
  // The HTTP API cannot be turned off, and would take orders from any web page.
  'frontend.httpAllowedHosts': ['none.invalid'],
  // At the default of 20 a second, each hand-off between a workflow and an activity waits 50 ms.
  'history.transferProcessorMaxPollRPS': 1000,
  'history.visibilityProcessorMaxPollRPS': 1000,
  'history.timerProcessorMaxPollRPS': 1000,
  'history.timerProcessorMaxTimeShift': '10ms',
  // At the default of 10 lists a second, which the Inboxes of a home share, each waits 100 ms.
  'frontend.namespaceRPS.visibility': 1000,
  // By default every waiting card stays in memory. Reading one back from the file takes a few milliseconds.
  'history.hostLevelCacheMaxSize': 1000,
  'matching.numTaskqueueReadPartitions': 1,
  'matching.numTaskqueueWritePartitions': 1,
  'system.enableActivityEagerExecution': true,
  'system.enableEagerWorkflowStart': true,
  // So that the longer retention is in force by the time a home's first run closes.
  'system.namespaceCacheRefreshInterval': '500ms',
};

export function serverArguments(database: string, port: number, uiPort: number | undefined): string[] {
  const ui = ['--ui-port', String(uiPort), '--ui-public-path', UI_PATH, '--ui-codec-endpoint', CODEC_PATH];
  return [
    ...['server', 'start-dev', '--disable-config-file', '--disable-config-env'],
    ...(uiPort === undefined ? ['--headless'] : ui),
    ...['--ip', LOOPBACK, '--port', String(port), '--db-filename', database],
    ...['--sqlite-pragma', 'journal_mode=WAL', '--sqlite-pragma', 'synchronous=FULL'],
    ...Object.entries(DYNAMIC_CONFIG).flatMap(([key, value]) => [
      '--dynamic-config-value',
      `${key}=${JSON.stringify(value)}`,
    ]),
  ];
}
