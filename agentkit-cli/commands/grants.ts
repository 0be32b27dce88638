import { loadAgent } from '../../client/agent/load.ts';
import { Grants } from '../../client/cards/grants.ts';
import { localTime, print, printTable } from '../output.ts';
import { userName } from '../owner.ts';

export function list(reference: string): void {
  const rows = new Grants(loadAgent(reference).stateFolder)
    .list()
    .map(({ id, tool, rules, matching, until, by }) => [
      id,
      tool,
      rules.join(', '),
      JSON.stringify(matching),
      localTime(until),
      by,
    ]);
  if (rows.length > 0) printTable([['ID', 'TOOL', 'LIFTS', 'ONLY WITH', 'UNTIL', 'BY'], ...rows]);
  else print('There are no grants: every gated call asks.');
}

export async function revoke(id: string, reference: string): Promise<void> {
  await new Grants(loadAgent(reference).stateFolder).revoke(id, userName());
  print(`Revoked ${id}.`);
}
