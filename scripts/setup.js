// Installs what a fresh clone lacks. Plain JavaScript, because it runs before anything is installed.
import '../agentkit-cli/require-node.js';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');

install(root, 'dependencies');
// Codex and opencode are that folder's devDependencies.
const engines = { withDev: !process.argv.includes('--demo') };
if (!process.argv.includes('--no-engines')) install(join(root, 'tests/engines'), 'the pinned engine CLIs', engines);
// Its lockfile lacks some other platforms' optional packages, which `npm ci` refuses.
const clients = { how: ['install', '--no-save'] };
if (process.argv.includes('--clients')) install(join(root, 'tests/clients'), "the tests' protocol clients", clients);
if (process.argv.includes('--bench')) {
  // Its optional packages are more copies of Claude Code.
  install(join(root, 'bench/sdk'), 'the Claude Agent SDK', { how: ['install', '--no-save', '--omit=optional'] });
}

function install(folder, what, { withDev = true, how = ['ci'] } = {}) {
  const stamp = join(folder, 'node_modules/.installed-lock');
  const whole = createHash('sha256')
    .update(readFileSync(join(folder, 'package-lock.json')))
    .digest('hex');
  const wanted = withDev ? whole : `${whole} without dev`;
  if (existsSync(stamp) && [whole, wanted].includes(readFileSync(stamp, 'utf8'))) return;
  console.error(`Installing ${what}…`);
  execFileSync('npm', [...how, '--ignore-scripts', withDev ? '--include=dev' : '--omit=dev'], {
    cwd: folder,
    stdio: ['ignore', 2, 2],
  });
  writeFileSync(stamp, wanted);
}
