// `npm run bench [-- section…]`. docs/performance.md gives the method.
import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';
import { print, printTable } from '../agentkit-cli/output.ts';
import { PINNED_VERSION } from '../client/temporal/binary.ts';
import { Sandbox } from '../harness/sandbox.ts';
import engines from '../tests/engines/package.json' with { type: 'json' };
import { approvals } from './approvals.ts';
import { cards } from './cards.ts';
import { commands } from './commands.ts';
import { doors } from './doors.ts';
import { codex, opencode } from './engines.ts';
import { executable } from './executable.ts';
import type { Figure, Section } from './figure.ts';
import { history } from './history.ts';
import { idle } from './idle.ts';
import { fleet, memory } from './memory.ts';
import { pages } from './pages.ts';
import { profile } from './profile.ts';
import { protocols } from './protocols.ts';
import { run } from './run.ts';
import { webhooks } from './webhooks.ts';

const SECTIONS: Record<string, Section> = {
  run,
  codex,
  opencode,
  profile,
  protocols,
  doors,
  commands,
  approvals,
  cards,
  webhooks,
  idle,
  fleet,
  memory,
  history,
  pages,
  executable,
};

const asked = process.argv.slice(2);
const unknown = asked.find((name) => !Object.hasOwn(SECTIONS, name));
if (unknown !== undefined) {
  console.error(`There is no section "${unknown}". Choose from: ${Object.keys(SECTIONS).join(', ')}.`);
  process.exit(1);
}

const [loadBefore = 0] = loadavg();
const figures: Figure[] = [];
for (const [name, section] of Object.entries(SECTIONS)) {
  if (asked.length > 0 && !asked.includes(name)) continue;
  console.error(`Measuring: ${name}…`);
  const sandbox = await Sandbox.create();
  figures.push(...(await section(sandbox).finally(() => sandbox.close())));
}

printTable([['', 'agentkit', 'baseline', 'better by', 'target'], ...figures.map(toRow)]);
print(`
${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${process.platform} ${process.arch}, load ${loadBefore.toFixed(1)} at the start
Node ${process.versions.node}, Claude Code ${engines.dependencies['@anthropic-ai/claude-code']}, Codex ${engines.devDependencies['@openai/codex']}, opencode ${engines.devDependencies['opencode-ai']}, Temporal CLI ${PINNED_VERSION}, a scripted model that answers at once`);
if (figures.some(({ target }) => target?.met === false)) process.exitCode = 1;

function toRow({ name, ours, baseline = '', gain = '', target }: Figure): string[] {
  return [name, ours, baseline, gain, target ? `${target.text} ${target.met ? 'met' : 'MISSED'}` : ''];
}
