import { resolve } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { builtFolder } from '../../client/builder/places.ts';
import { withHiddenShown } from '../../domain/cards/hidden.ts';
import { UserError } from '../../domain/errors.ts';
import type { RunEvent } from '../../domain/run/events.ts';
import { parse } from '../../domain/validate.ts';
import { acceptReview, checkBuilt } from '../../worker/builder/builder.ts';
import { buildRequest, createBuild, messageOfOwner, openSession } from '../../worker/builder/create.ts';
import { viewOf } from '../../worker/builder/view.ts';
import { connectToRuns } from '../connect-to-runs.ts';
import { print, stderrLog } from '../output.ts';
import { requireOwner } from '../owner.ts';
import { readInput } from '../read-input.ts';
import { withTemporal } from '../start-up.ts';
import { stopRequested } from '../stop-signal.ts';
import { TerminalAsker } from '../terminal-asker.ts';
import { EXIT_CODES, showProgress } from './once.ts';

const log = stderrLog();

interface Options {
  name?: string;
  engine?: string;
  model?: string;
  attach?: string[];
  resume?: string;
}

/** A build session in the terminal. With no one at the terminal it takes one message. */
export async function build(given: string | undefined, { resume, attach = [], ...chosen }: Options): Promise<void> {
  requireOwner();
  const onTerminal = Boolean(process.stdin.isTTY && process.stderr.isTTY && given !== '-');
  const text = given === '-' ? await readInput() : given;
  const task = resume ? undefined : (text ?? (onTerminal ? await ask('What should the agent do?\n> ') : ''));
  if (!resume && !task?.trim())
    throw new UserError('Say what the agent should do, as in: agentkit build "Sort my mail".');
  const request = resume
    ? undefined
    : parse(buildRequest, { ...chosen, task, attachments: attach.map((path) => resolve(path)) });
  if (resume) checkBuilt(resume);

  await withTemporal(async (temporal, defer) => {
    const name = request ? await createBuild(request, temporal) : (resume ?? '');
    const session = await openSession(name, temporal);
    const { runs, cards, attendant } = await connectToRuns(() => session, log, defer, temporal);
    const asker = onTerminal ? new TerminalAsker(cards) : undefined;
    const onEvent = (event: RunEvent): void => {
      asker?.hear(event);
      showProgress(event);
    };
    const converse = async (): Promise<void> => {
      let message = resume && text?.trim() ? messageOfOwner(text) : undefined;
      do {
        if (message) await runs.start(message);
        const open = [...runs.store.openRuns()].sort(([, [a]], [, [b]]) => a.t.localeCompare(b.t));
        for (const [id] of open)
          process.exitCode = EXIT_CODES[(await attendant.attend({ pick: async () => id, onEvent })).status];
        await showReview(checkBuilt(name), onTerminal);
        const typed = onTerminal ? await ask('\nWhat should change? (Enter to leave)\n> ') : '';
        message = typed ? messageOfOwner(typed) : undefined;
      } while (message);
    };

    log.info(`Building ${name} in ${builtFolder(name)}`);
    await Promise.race([converse(), stopRequested()]);
    log.info(`To go on, run "agentkit build --resume ${name}".`);
  });
}

async function showReview(name: string, onTerminal: boolean): Promise<void> {
  const { review } = viewOf(name);
  if (!review) return;
  if (!onTerminal) return log.warn('It does not run until you have reviewed it, on a terminal or in the Built tab.');
  for (const { key, about, text } of review.items)
    print(withHiddenShown(`\n${key}: ${about}\n${text.trimEnd().replace(/^/gm, '  | ')}`));
  if (/^y(es)?$/i.test(await ask('\nThe session wrote the above. Let it run? (y/N) ')))
    acceptReview(name, review.digest);
}

/** Ctrl-C and Ctrl-D answer with nothing. */
async function ask(prompt: string): Promise<string> {
  if (process.stdin.readableEnded) return '';
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const left = new Promise<string>((answer) => terminal.once('close', () => answer('')));
  const typed = await Promise.race([terminal.question(prompt).catch(() => ''), left]);
  terminal.close();
  return typed.trim();
}
