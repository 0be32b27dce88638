import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import prettyMs from 'pretty-ms';
import { SuiteStore } from '../../activities/suite/store.ts';
import { messageOf, UserError } from '../../domain/errors.ts';
import type { CaseResult, SuiteProgress, SuiteResults } from '../../domain/suite/results.ts';
import { dollars, oneLine, plural } from '../../domain/text.ts';
import { CANCELLED } from '../../worker/suite/cancel.ts';
import { cancelSuite, lockSuite, runSuite } from '../../worker/suite/index.ts';
import { plannedAgent, readPlan } from '../../worker/suite/plan.ts';
import { TemporalWorkers } from '../../worker/temporal-workers.ts';
import { junitReport } from '../junit.ts';
import { print, printJson, stderrLog } from '../output.ts';
import { withTemporal } from '../start-up.ts';
import { stopRequested } from '../stop-signal.ts';

/** The same each time, so that the command takes up a suite that was killed. */
const SUITE_ID = 'command line';
const MOST_LISTED = 20;
const log = stderrLog();

interface Options {
  jobs?: number;
  junit?: string;
  json?: boolean;
}

export async function test(reference: string, { jobs, junit, json }: Options): Promise<void> {
  const plan = readPlan(reference);
  const { folder, file, spec } = plannedAgent(plan);
  // Before anything is paid for, and so that an earlier report cannot pass for this one.
  if (junit) writeReport(junit, '');
  const stopping = new AbortController();
  void stopRequested().then(() => stopping.abort(new UserError(CANCELLED)));

  await withTemporal(async (temporal, defer) => {
    const workers = await TemporalWorkers.connect(temporal, log);
    defer(() => workers.close());
    const suite = { folder, id: SUITE_ID, temporal };
    const store = SuiteStore.of(folder, SUITE_ID);
    const { signal } = stopping;
    // Only what a dead command left is ours to take up or cancel.
    (await lockSuite(store, signal)).release();
    const left = store.read('plan');
    if (left && (left.digest !== plan.digest || left.specFile !== file || store.read('results')))
      await cancelSuite(suite);
    else if (left) log.info('Taking up the tests that were cut off.');

    const results = await runSuite({ ...suite, specFile: file, workers, log, signal, jobs, onProgress }).catch(
      async (error) => {
        if (!signal.aborted) throw error;
        await cancelSuite(suite);
        throw signal.reason;
      },
    );
    if (json) printJson(results);
    else printResults(results);
    if (junit) writeReport(junit, junitReport(spec.name, results));
    process.exitCode = results.passed === results.total ? 0 : 1;
    await cancelSuite(suite);
  });
}

function onProgress({ finished, total, index, name, result }: SuiteProgress): void {
  const state = result ? `${result.pass ? 'passed' : 'failed'} (${finished} of ${total} done)` : 'running';
  log.info(`Case ${index + 1} ${state}: ${name}`);
}

function printResults({ list, passed, total, error }: SuiteResults): void {
  for (const [index, result] of list.entries()) {
    print(`${result.pass ? 'PASS' : 'FAIL'}  ${index + 1}. ${result.name} (${prettyMs(result.ms)})`);
    for (const line of details(result)) print(`      ${oneLine(line, 1000)}`);
  }
  const cost = list.reduce((sum, { costUsd }) => sum + (costUsd ?? 0), 0);
  if (error) print(error);
  print(`\n${passed} of ${plural(total, 'case')} passed${cost > 0 ? `, for ${dollars(cost)}` : ''}.`);
}

function details({ pass, why, result, files, calls }: CaseResult): string[] {
  const made = calls.map(
    ({ tool, input, outcome }) => `${outcome}: ${tool} ${oneLine(JSON.stringify(input ?? {}), 120)}`,
  );
  const listed = [...files.map(({ change, path }) => `${change}: ${path}`), ...(pass ? [] : made)];
  const more = listed.length > MOST_LISTED ? [`…and ${listed.length - MOST_LISTED} more, which --json lists.`] : [];
  return [why, ...listed.slice(0, MOST_LISTED), ...more, ...(pass || !result ? [] : [`reply: ${result}`])];
}

function writeReport(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  } catch (error) {
    throw new UserError(`Cannot write to ${file}: ${messageOf(error)}. Give --junit another file.`);
  }
}
