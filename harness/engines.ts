import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { PROJECT, writeFiles } from './environment.ts';
import type { Sandbox } from './sandbox.ts';

const INSTALLED = join(PROJECT, 'tests/engines/node_modules');
const PLATFORM = `${process.platform}-${process.arch}`;
const TARGET = `${process.arch === 'x64' ? 'x86_64' : 'aarch64'}-${process.platform === 'linux' ? 'unknown-linux-musl' : 'apple-darwin'}`;

export const PINNED_CODEX = join(INSTALLED, `@openai/codex-${PLATFORM}/vendor/${TARGET}/bin/codex`);
export const PINNED_OPENCODE = join(INSTALLED, `opencode-${PLATFORM}/bin/opencode`);
export const MADE_UP_KEY = 'sk-made-up-sign-in';

/** Signs the sandbox's user in to the pinned Codex, with a made-up key and the scripted model as their provider. */
export function setUpCodex(sandbox: Sandbox, settings: object = {}): void {
  const scripted = {
    name: 'scripted',
    base_url: `${sandbox.model.url}/v1`,
    requires_openai_auth: true,
    request_max_retries: 0,
    stream_max_retries: 0,
  };
  writeFiles(join(sandbox.folder, 'home'), {
    '.codex/auth.json': JSON.stringify({ OPENAI_API_KEY: MADE_UP_KEY }),
    '.codex/config.toml': stringify({
      model_provider: 'scripted',
      model_providers: { scripted },
      analytics: { enabled: false },
      features: { plugins: false, apps: false },
      ...settings,
    }),
  });
  sandbox.env.AGENTKIT_CODEX_BIN = PINNED_CODEX;
}

/** The same for the pinned opencode. */
export function setUpOpencode(sandbox: Sandbox, settings: object = {}): void {
  const model = { tool_call: true, cost: { input: 3, output: 15 }, limit: { context: 100_000, output: 4000 } };
  const scripted = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: `${sandbox.model.url}/v1` },
    models: { model },
  };
  writeFiles(join(sandbox.folder, 'home'), {
    '.local/share/opencode/auth.json': JSON.stringify({ scripted: { type: 'api', key: MADE_UP_KEY } }),
    '.config/opencode/opencode.json': JSON.stringify({
      model: 'scripted/model',
      enabled_providers: ['scripted'],
      provider: { scripted },
      share: 'disabled',
      autoupdate: false,
      ...settings,
    }),
  });
  Object.assign(sandbox.env, {
    AGENTKIT_ACP_OPENCODE: PINNED_OPENCODE,
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
  });
}
