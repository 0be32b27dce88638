import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import which from 'which';

const EACH_LINE = `while IFS= read -rd '' line; do
  export NUMBER=$((n++))
  ( eval "$line"; wait ) </dev/null >/dev/null 2>&1
  for file in *; do [ -e "$file" ] && echo "$NUMBER wrote $file" >&9 && "$RM" -- "$file"; done
done 9>&1`;

/**
 * What Bash does with each line in an empty folder: `look …` and `zap …` for calls of these stand-ins, and `wrote …` for
 * files. Besides them, its PATH holds only a few programs that start others.
 */
export function effectsInBash(scratch, lines) {
  const [bin, cwd] = [`${scratch}/bin`, `${scratch}/cwd`];
  for (const folder of [bin, cwd]) mkdirSync(folder, { recursive: true });
  for (const name of ['look', 'zap']) {
    writeFileSync(`${bin}/${name}`, `#!/bin/sh\necho "$NUMBER ${name} $1" >&9\n`, { mode: 0o755 });
  }
  for (const name of ['bash', 'sh', 'env', 'nice', 'xargs']) symlinkSync(which.sync(name), `${bin}/${name}`);
  const { stdout, error } = spawnSync(`${bin}/bash`, ['--norc', '-c', EACH_LINE], {
    cwd,
    env: { PATH: bin, HOME: cwd, RM: which.sync('rm') },
    input: lines.map((line) => `${line}\0`).join(''),
    encoding: 'utf8',
    timeout: 100_000,
  });
  if (error) throw error;
  const effects = lines.map((line) => ({ line, effects: [] }));
  for (const [, number, effect] of stdout.matchAll(/(?<=^|\n)(\d+) ([^\n]*)/g)) effects[number].effects.push(effect);
  return effects;
}
