// `npm run chaos -- --runs 1000 --kills 200`. docs/architecture.md says what it checks.
import { randomBytes } from 'node:crypto';
import { Command, InvalidArgumentError } from 'commander';
import prettyMs from 'pretty-ms';
import { print, printTable } from '../agentkit-cli/output.ts';
import { signal } from '../harness/processes.ts';
import { Sandbox } from '../harness/sandbox.ts';
import { carelessReply } from './careless-model.ts';
import { makePlan, type Options, SLOTS } from './plan.ts';
import { play } from './play.ts';
import { Stage } from './stage.ts';

const CASES_SHOWN = 10;
/** Shown even when there are none. */
const HEADLINES = [
  'lost inputs',
  'engines held by waiting runs',
  'repeated effects',
  'gated calls without a yes',
  'calls that no rule allows',
  'answers taken from others',
  'silent failures',
  'processes left behind',
];

const options = new Command('npm run chaos --')
  .option('--seed <text>', 'what the inputs and mishaps are drawn from', randomBytes(4).toString('hex'))
  .option('--runs <number>', 'how many inputs to send', atLeast(SLOTS + 2), 100)
  .option('--kills <number>', 'how many processes to kill; there is a freeze for each 20', atLeast(0), 20)
  .parse()
  .opts<Options>();

const { jobs, timeline } = makePlan(options);
const sandbox = await Sandbox.create();
const stage = new Stage(sandbox, jobs);
sandbox.model.script = (asked) => {
  sandbox.model.requests.length = 0;
  return carelessReply(stage, asked);
};
// A frozen process cannot notice that we have gone.
process.on('exit', () => {
  for (const { pid } of stage.processes()) signal(pid, 'SIGKILL');
});
for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => process.exit(1));

print(`Seed ${options.seed}: ${options.runs} runs under ${options.kills} kills, in ${sandbox.folder}\n`);
await play(stage, timeline);

printTable([...stage.counts].sort().map(([what, count]) => [what, String(count)]));
print('');
const breaches = [...new Set([...HEADLINES, ...stage.broken.keys()])];
printTable(breaches.map((breach) => [breach, String(stage.broken.get(breach)?.length ?? 0)]));
for (const [breach, cases] of stage.broken) print(`\n${breach}:\n  ${cases.slice(0, CASES_SHOWN).join('\n  ')}`);

const held = stage.broken.size === 0;
const verdict = held ? 'Every promise held' : `FAILED. See chaos.log and the run logs in ${sandbox.folder}`;
print(`\n${verdict}. Seed ${options.seed}, ${prettyMs(performance.now())}.`);
if (held) await sandbox.close();
process.exit(held ? 0 : 1);

function atLeast(least: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a whole number of ${least} or more.`);
  };
}
