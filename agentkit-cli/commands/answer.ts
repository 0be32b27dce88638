import { Cards } from '../../client/cards/cards.ts';
import { writtenAnswer } from '../../domain/cards/answer.ts';
import type { CardView } from '../../domain/cards/card.ts';
import { messageOf, UserError } from '../../domain/errors.ts';
import { parse } from '../../domain/validate.ts';
import { TemporalWorkers } from '../../worker/temporal-workers.ts';
import { print, stderrLog } from '../output.ts';
import { terminalSender } from '../owner.ts';
import { withTemporal } from '../start-up.ts';

/** If no agent has taken an answer after this long, none is running. */
const ALONE_AFTER_MS = 300;

interface AnswerOptions {
  input?: string;
  value?: string[];
}

export async function answer(ids: string[], { input, value, ...rest }: AnswerOptions): Promise<void> {
  const sender = terminalSender();
  const values = value && Object.fromEntries(value.map((pair) => pair.split(/=(.*)/s, 2)));
  const written = parse(writtenAnswer, { ...rest, values, input: input === undefined ? undefined : parseInput(input) });
  const log = stderrLog();

  await withTemporal(async (temporal, defer) => {
    const workers = await TemporalWorkers.connect(temporal, log);
    const alone = setTimeout(() => workers.pollCards().catch((error) => log.warn(messageOf(error))), ALONE_AFTER_MS);
    defer(() => workers.close());
    defer(() => clearTimeout(alone));
    const cards = new Cards(temporal.client);
    const problems: string[] = [];
    for (const id of ids) {
      await cards.answer(id, written, sender).then(
        ({ card, run }) => print(`${id}: ${run ? `run ${run} will ask again.` : whatCameOf(card)}`),
        (error) => problems.push(messageOf(error)),
      );
    }
    if (problems.length > 0) throw new UserError(problems.join('\n'));
  });
}

function whatCameOf({ agent, decision, sending }: CardView): string {
  if (!decision) return `${agent} will ask again after its next check-in.`;
  return sending ? `${decision.action}, sending to ${agent}` : decision.action;
}

function parseInput(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UserError(`--input takes all of the call's arguments as a JSON object: ${messageOf(error)}`);
  }
}
