import { readLine, type ShellLine } from './line.ts';
import { isLiteral, programName, type ShellWord, UNKNOWN_WORD } from './word.ts';

/** These run the command that follows their options. */
const WRAPPERS = `builtin busybox caffeinate command doas env exec ionice nice nohup setsid stdbuf strace sudo time
  timeout xargs`.split(/\s+/);
const FIND_ACTIONS = ['-exec', '-execdir', '-ok', '-okdir'];
const SHELLS = ['ash', 'bash', 'csh', 'dash', 'fish', 'ksh', 'sh', 'su', 'tcsh', 'zsh'];
/** These take shell text in their arguments. */
const EVALUATORS = ['chroot', 'eval', 'flock', 'parallel', 'script', 'ssh', 'trap', 'watch'];
/** These change what a later name means. */
const RENAMERS = ['alias', 'hash'];

const MAX_INNER_DEPTH = 3;

/** A line and the lines that it hands to another shell, as in `sh -c "…"`. */
export function withInnerLines(line: ShellLine, depth: number = 0): ShellLine[] {
  const sources = line.commands.flatMap((command) => {
    const { args, isShell } = shellText(command);
    const values = args.map((word) => word.value);
    return isShell || values.length < 2 ? values : [...values, values.join(' ')];
  });
  const inner = [...new Set(sources)].filter((source) => /[^\w./-]/.test(source));
  if (inner.length > 0 && depth === MAX_INNER_DEPTH) {
    throw new Error(`a shell line may pass through up to ${MAX_INNER_DEPTH} inner shells.`);
  }
  return [line, ...inner.flatMap((source) => withInnerLines(readLine(source), depth + 1))];
}

/** Whether the command could run a program that the line does not name. */
export function mayRunAnything(written: ShellWord[]): boolean {
  const command = withXargsInput(written);
  if (!shellText(command).args.every(isLiteral)) return true;

  return namePositions(command).some((position) => {
    const [word = UNKNOWN_WORD, ...args] = command.slice(position);
    const name = programName(word);
    if (!isLiteral(word) || /\s|\{\}/.test(word.value) || RENAMERS.includes(name)) return true;
    if (name === 'xargs') return args.some(({ value }) => /^(-[a-z0-9]*[IiJ]|--replace)/.test(value));
    return [...SHELLS, 'source', '.'].includes(name) && readsCommandsFromInput(args);
  });
}

/** xargs adds arguments that the line does not show. */
export function withXargsInput(command: ShellWord[]): ShellWord[] {
  return command.some((word) => programName(word) === 'xargs') ? [...command, UNKNOWN_WORD] : command;
}

function shellText(command: ShellWord[]): { args: ShellWord[]; isShell: boolean } {
  const names = command.map(programName);
  const start = names.findIndex((name) => SHELLS.includes(name) || EVALUATORS.includes(name));
  return { args: start === -1 ? [] : command.slice(start + 1), isShell: SHELLS.includes(names[start] ?? '') };
}

/** Every word that might be the name of a program. Which options take a value is not known, so there may be several. */
function namePositions(command: ShellWord[]): number[] {
  const positions: number[] = [];
  let expectsName = true;
  for (const [position, word] of command.entries()) {
    if (!expectsName) {
      expectsName = FIND_ACTIONS.includes(word.value);
      continue;
    }
    positions.push(position);
    const previous = command[position - 1]?.value ?? '';
    const mayBeOptionValue = previous.startsWith('-') && !FIND_ACTIONS.includes(previous);
    expectsName = mayBeOptionValue || /^[-\d]|=/.test(word.value) || WRAPPERS.includes(programName(word));
  }
  return positions;
}

function readsCommandsFromInput(args: ShellWord[]): boolean {
  if (args.some(({ value }) => /^-[a-z]*c[a-z]*$/.test(value))) return false;
  const [script] = args;
  return !script || !isLiteral(script) || /^([-+]|\/dev\/|\/proc\/)/.test(script.value);
}
