import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const PROJECT = join(import.meta.dirname, '..');
export const PINNED_CLAUDE = join(
  PROJECT,
  `tests/engines/node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
);

/** An environment built from nothing: a scratch home, the pinned CLI, a made-up key, no telemetry, a loopback model. */
export function scratchEnvironment(folder: string, modelUrl: string): Record<string, string> {
  const home = join(folder, 'home');
  const temporary = join(folder, 'tmp');
  for (const path of [home, temporary]) mkdirSync(path, { recursive: true });
  return {
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: home,
    TMPDIR: temporary,
    // Where this Node cannot be packaged, a test fails rather than download another.
    AGENTKIT_NODE_MIRROR: `${modelUrl}/no-node-releases`,
    AGENTKIT_CLAUDE_BIN: PINNED_CLAUDE,
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: 'sk-ant-made-up',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_ERROR_REPORTING: '1',
    DISABLE_AUTOUPDATER: '1',
  };
}

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}
