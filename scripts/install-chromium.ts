import { execFileSync } from 'node:child_process';
import which from 'which';
import { findChromium, NO_CHROMIUM } from '../harness/chromium.ts';

const canInstall = process.getuid?.() === 0 && which.sync('apt-get', { nothrow: true });

if (!findChromium() && canInstall && !process.env.AGENTKIT_CHROMIUM) {
  console.error('Installing Chromium…');
  for (const args of [['update'], ['install', '--yes', '--no-install-recommends', 'chromium']]) {
    execFileSync('apt-get', ['-qq', ...args], {
      env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
      stdio: ['ignore', 'ignore', 2],
    });
  }
}
if (!findChromium()) {
  console.error(NO_CHROMIUM);
  process.exitCode = 1;
}
