import { judgeLimits, refuseHidden, refuseUnpermitted, rulesFor } from '../files.ts';
import { locate } from '../places.ts';
import { namesTool } from '../rule.ts';
import type { Policy, Verdict } from '../types.ts';
import { decide, notPermitted, refuse, strictest } from '../verdict.ts';
import { commandScope, ruleFor } from './command-scope.ts';
import { type Folders, foldersOf } from './folders.ts';
import { reachesHidden } from './hidden-words.ts';
import { type FileRedirect, readLine, type ShellLine } from './line.ts';
import { mayRunAnything, withInnerLines } from './runners.ts';
import { asPath, isLiteral } from './word.ts';

/** Each name in each word is looked up on disk, from each folder that the shell may be in. */
const MAX_LOOK_UPS = 50_000;
const REDIRECT_TOOLS = { read: 'Read', write: 'Edit' };

export function judgeShell(policy: Policy, { command, cwd }: { command: string; cwd: string }): Verdict {
  const line = readLine(command);
  const lines = withInnerLines(line);
  const commands = lines.flatMap((each) => each.commands);
  const folders = foldersOf(policy.places, cwd, commands);

  const words = lines.flatMap((each) => each.words);
  const names = words.reduce((sum, { value }) => sum + value.split('/').length, 0);
  if (names * folders.possible.length > MAX_LOOK_UPS) throw new Error('the line has too many paths. Split it up.');
  const hidden = words.find((word) => reachesHidden(policy.places, word, folders.possible));
  if (hidden) return refuseHidden(hidden.text);

  const rules = policy.rules.filter((rule) => namesTool(rule, 'Bash'));
  const isOpaque = lines.some((each) => each.mayHideCommands) || commands.some(mayRunAnything);
  const limits = strictest([
    decide(rules.filter(({ scope }) => scope === undefined || isOpaque || commands.some(commandScope(scope).gates))),
    ...lines.flatMap((each) => each.redirects).map((redirect) => judgeRedirectLimits(policy, redirect, folders)),
  ]);
  if (limits.kind === 'refuse' || rules.some(({ scope }) => scope === undefined)) return limits;

  const scopes = rules.flatMap(({ scope }) => scope ?? []);
  return (
    refuseUncheckable(line, folders) ??
    refuseUnlisted(line, scopes) ??
    refuseRedirects(policy, line.redirects, folders) ??
    limits
  );
}

function judgeRedirectLimits(policy: Policy, { kind, target }: FileRedirect, folders: Folders): Verdict {
  const call = { kind, tool: REDIRECT_TOOLS[kind], path: asPath(target) };
  const isKnown = isLiteral(target) && (folders.areKnown || !isRelative(call.path));
  if (!isKnown) return decide(rulesFor(policy, call));
  return strictest(folders.possible.map((from) => judgeLimits(policy, call, locate(policy.places, call.path, from))));
}

function refuseUncheckable(line: ShellLine, folders: Folders): Verdict | undefined {
  const what = line.uncheckable ?? uncheckableMove(line, folders);
  if (what) {
    return refuse(
      `The line has ${what}, which cannot be checked against the rules. Write it out literally, as plain commands.`,
    );
  }
  return line.commands.length === 0 ? refuse('The line has no command.') : undefined;
}

function uncheckableMove(line: ShellLine, folders: Folders): string | undefined {
  if (!folders.areKnown) return 'a change to a folder that it does not name';
  const hasRelativeRedirect = line.redirects.some(({ target }) => isRelative(asPath(target)));
  return folders.moves && hasRelativeRedirect ? 'both cd and a redirection to a relative path' : undefined;
}

function refuseUnlisted(line: ShellLine, scopes: string[]): Verdict | undefined {
  const compiled = scopes.map(commandScope);
  const unlisted = line.commands.filter((command) => !compiled.some((scope) => scope.permits(command)));
  if (unlisted.length === 0) return undefined;
  const quoted = unlisted.map(
    (command) =>
      `\`${command
        .map((word) => word.text)
        .join(' ')
        .slice(0, 80)}\``,
  );
  return notPermitted(`running ${[...new Set(quoted)].join(' or ')}`, unlisted.map(ruleFor));
}

function refuseRedirects(policy: Policy, redirects: FileRedirect[], folders: Folders): Verdict | undefined {
  for (const { kind, target } of redirects) {
    for (const from of folders.possible) {
      const refusal = refuseUnpermitted(
        policy,
        { kind, tool: REDIRECT_TOOLS[kind] },
        locate(policy.places, asPath(target), from),
      );
      if (refusal) return refusal;
    }
  }
  return undefined;
}

function isRelative(path: string): boolean {
  return !/^[/~]/.test(path);
}
