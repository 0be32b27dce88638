import { type Browser, chromium } from 'playwright-core';
import which from 'which';

export const NO_CHROMIUM =
  'The pages are tested in Chromium, and none was found. Install it so that "chromium" is on PATH, or set AGENTKIT_CHROMIUM to the path of Chromium or Chrome.';

export function findChromium(): string | null {
  return which.sync(process.env.AGENTKIT_CHROMIUM || 'chromium', { nothrow: true });
}

export function launchChromium(): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error(NO_CHROMIUM);
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
