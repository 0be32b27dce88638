import { loadAgent } from '../../client/agent/load.ts';
import { RunStore } from '../../client/runs/store.ts';
import { describeEvent } from '../../domain/run/describe.ts';
import { summarize } from '../../domain/run/summary.ts';
import { dollars, oneLine } from '../../domain/text.ts';
import { localTime, print, printJson, printTable } from '../output.ts';
import { withOwnName } from '../own-command.ts';

export function list(reference: string, { limit, json }: { limit: number; json?: boolean }): void {
  const { runs } = storeOf(reference).list({ limit });
  const rows = runs.map(({ id, startedAt, status, source, costUsd, input }) => {
    return [id, localTime(startedAt), status, source, costUsd === null ? '-' : dollars(costUsd), oneLine(input, 50)];
  });
  if (json) printJson(runs);
  else if (rows.length > 0) printTable([['ID', 'STARTED', 'STATUS', 'SOURCE', 'COST', 'INPUT'], ...rows]);
  else print(withOwnName('There are no runs yet. Start one with "agentkit run --once <input>".'));
}

export function show(id: string, reference: string, { json }: { json?: boolean }): void {
  const history = storeOf(reference).get(id);
  if (json) {
    for (const event of history) printJson(event);
    return;
  }
  const { status, source, startedAt, input, result } = summarize(id, history);
  print(`Run ${id}: ${status}, from ${source} at ${localTime(startedAt)}\n\nInput\n${input || '(none)'}\n`);
  for (const event of history) {
    const line = event.type !== 'step_started' && describeEvent(event, 300);
    if (line) print(`${new Date(event.t).toLocaleTimeString('sv')}  ${line}`);
  }
  if (result !== null) print(`\nResult\n${result}`);
}

function storeOf(reference: string): RunStore {
  return new RunStore(loadAgent(reference).stateFolder);
}
