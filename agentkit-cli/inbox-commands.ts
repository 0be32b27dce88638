import { type Command, Option } from 'commander';
import { APPROVE, ASK_AGAIN, CARD_STATUSES, CARD_TYPES, DISMISS, HAND_BACK } from '../domain/cards/card.ts';
import { AGENT, collect, lazily, wholeNumber } from './arguments.ts';

export function addInboxCommands(inbox: Command): void {
  const reading = () => import('./commands/inbox.ts');
  const grants = () => import('./commands/grants.ts');
  const answering = (name: string, description: string, action?: string): Command =>
    inbox
      .command(name)
      .description(description)
      .argument('<ids...>', 'one card or several')
      .option('--note <text>', 'words for the agent')
      .action(async (ids, options) => (await import('./commands/answer.ts')).answer(ids, { action, ...options }));

  inbox
    .command('list', { isDefault: true })
    .description('list cards, the most urgent first')
    .addOption(new Option('--status <status>').choices([...CARD_STATUSES, 'all']).default('pending'))
    .addOption(new Option('--type <type>').choices(CARD_TYPES))
    .option('--agent <name>', "only this agent's")
    .option('-q, --search <words>', 'only those with these words in the title or description')
    .option('--limit <count>', 'how many', wholeNumber(1, 100_000), 50)
    .option('--json', 'print JSON')
    .action(lazily(reading, 'list'));
  inbox
    .command('show')
    .description('show a whole card')
    .argument('<id>')
    .option('--json', 'print JSON')
    .action(lazily(reading, 'show'));
  inbox
    .command('attachment')
    .description("write one of a card's files to stdout")
    .argument('<id>')
    .argument('<number>', 'as "show" lists it', wholeNumber(0, 99))
    .action(lazily(reading, 'attachment'));

  answering('approve', 'say yes', APPROVE)
    .option('--input <json>', 'make the call with these arguments instead')
    .option('--allow-for <duration>', 'also allow calls like it for this long, such as 2h')
    .option('--matching <argument>', 'but only if this argument is the same; may be repeated', collect);
  answering('deny', 'say no', 'deny');
  answering('changes', 'hand it back for changes', HAND_BACK);
  answering('dismiss', 'close it unanswered, which is a no', DISMISS);
  answering('ask-again', 'have an expired approval put to you again', ASK_AGAIN);
  answering('answer', 'answer with any action, option or form')
    .option('--action <id>', 'the button to press, if there are several')
    .option('--option <id>', 'the option to pick')
    .option('--value <name=value>', 'a form field; may be repeated', collect);

  inbox
    .command('grants')
    .description('list what an agent may do unasked for now')
    .argument(...AGENT)
    .action(lazily(grants, 'list'));
  inbox
    .command('revoke')
    .description('end a grant')
    .argument('<id>')
    .argument(...AGENT)
    .action(lazily(grants, 'revoke'));
}
