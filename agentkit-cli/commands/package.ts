import { mkdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import prettyBytes from 'pretty-bytes';
import writeFileAtomic from 'write-file-atomic';
import { refuseUnseen } from '../../activities/builder/review.ts';
import { engineFor } from '../../activities/engines/index.ts';
import { loadAgent } from '../../client/agent/load.ts';
import { messageOf, UserError } from '../../domain/errors.ts';
import type { Platform } from '../../domain/platforms.ts';
import { plural } from '../../domain/text.ts';
import { withCleanUp } from '../../worker/clean-up.ts';
import { print, stderrLog } from '../output.ts';
import { type AgentPart, agentPart } from '../package/agent-part.ts';
import { buildExecutable } from '../package/build.ts';
import { scratchFolder } from '../package/cache.ts';
import { needsOf } from '../package/needs.ts';
import { targetFor } from '../package/target.ts';

export function packageAgent(reference: string, options: { platform?: Platform; out?: string }): Promise<void> {
  const agent = loadAgent(reference);
  engineFor(agent);
  refuseUnseen(agent);
  const target = targetFor(options.platform);
  const { name } = agent.spec;
  const out = resolve(options.out ?? join(agent.folder, 'dist'));
  const log = stderrLog();

  return withCleanUp(async (defer) => {
    log.info(`Packaging ${name} for ${target.name}...`);
    const scratch = await scratchFolder(defer);
    const part = await agentPart(agent, scratch);
    // Its build session may have written while the files were copied, and the executable's test starts its tools.
    refuseUnseen(loadAgent(reference));
    const draft = join(scratch, name);
    await buildExecutable(draft, { name, agent: part, target, scratch, log });
    const path = join(out, `${name}-${target.name}`);
    await handOver(draft, path);

    print(`Wrote ${path} (${prettyBytes(statSync(path).size)}).`);
    printList("It holds agentkit, Node, the Temporal server and the agent's files:", summarise(part));
    printList(
      'Left out:',
      [...part.withheld].map(([file, why]) => `${file}, as ${why}`),
    );
    printList('Where it runs, it needs:', needsOf(agent, part));
  });
}

/** By a rename, which also replaces an earlier build that is running. */
async function handOver(draft: string, path: string): Promise<void> {
  try {
    mkdirSync(dirname(path), { recursive: true });
    await writeFileAtomic(path, readFileSync(draft), { mode: 0o755 });
  } catch (error) {
    throw new UserError(`Cannot write ${path}: ${messageOf(error)}. Choose another folder with --out.`);
  }
}

/** One line for each file, but one for all of a node_modules. */
function summarise({ files, links }: AgentPart): string[] {
  const counts = new Map<string, number>();
  for (const path of Object.keys({ ...files, ...links }).sort()) {
    const line = /^(.*?\/)??node_modules\//.exec(path)?.[0] ?? path;
    counts.set(line, (counts.get(line) ?? 0) + 1);
  }
  return [...counts].map(([line, count]) => (line.endsWith('/') ? `${line} (${plural(count, 'file')})` : line));
}

function printList(heading: string, lines: string[]): void {
  if (lines.length > 0) print([heading, ...lines].join('\n  '));
}
