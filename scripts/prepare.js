// Builds dist/ for `npm pack` and for an install from git. Plain JavaScript, because nothing may be installed yet.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
const run = (...args) => execFileSync(process.execPath, args, { cwd: root, stdio: ['ignore', 2, 2] });

// npm hands --global on to the install that it runs in its temporary clone, and ends up with a link to that clone.
if (process.env.npm_config_global === 'true' && process.env._PACOTE_NO_PREPARE_) {
  console.error(
    'npm cannot build a package from git for a global install. Run "npm pack <the git URL>", and then "npm install --global" on the file that it writes.',
  );
  process.exit(1);
}

// Older versions of npm run this script even when they are told to run none.
if (process.env.npm_config_ignore_scripts !== 'true') {
  const has = (path) => existsSync(join(root, 'node_modules', path));
  // What setup.js installed before a `git pull` may be out of date, and the build would bundle it.
  if (!has('esbuild') || has('.installed-lock')) run('scripts/setup.js', '--no-engines');
  run('scripts/build.ts');
}
