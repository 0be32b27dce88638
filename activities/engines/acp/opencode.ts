import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import JSON5 from 'json5';
import writeFileAtomic from 'write-file-atomic';
import { digest } from '../../../client/digest.ts';
import { UserError } from '../../../domain/errors.ts';
import { userFolder } from '../../environment.ts';
import type { EngineOptions } from '../engine.ts';
import { privateHome, shareSignIn, usersSettings } from '../private-home.ts';
import type { Preset } from './presets.ts';

const DAY_MS = 24 * 60 * 60 * 1000;
/** These say where requests go and who pays. */
const PROVIDER_KEYS = ['provider', 'enabled_providers', 'disabled_providers', 'model'];
const KEYS = '(OPENCODE|ANTHROPIC|OPENAI|OPENROUTER|GEMINI|GOOGLE_GENERATIVE_AI)_API_KEY';
const SWITCHED_OFF = ['AUTOUPDATE', 'PROJECT_CONFIG', 'CLAUDE_CODE', 'EXTERNAL_SKILLS', 'LSP_DOWNLOAD'];
/** Its own tools with a "_" in their names, which a server's `<id>_*` could match. */
const OWN_TOOLS = /^(apply|plan|external|doom|list|read)(_|$)/;

export const opencode: Preset = {
  args: ['acp'],
  signIn: 'run "opencode auth login"',
  // Its processes share one database, and one gives up after waiting five seconds for another.
  breakdown: /OpenCode service failure|Failed to execute statement|database is locked/,
  variables() {
    const named = [...JSON.stringify(providerSettings()).matchAll(/\{env:(\w+)\}/g)].map(([, name]) => name);
    return new RegExp(`^(${[KEYS, 'OPENCODE_DISABLE_\\w+', ...named].join('|')})$`);
  },
  secretFiles: () => [signInFile(), ...usersConfigFiles()],
  confine(options) {
    const home = privateHome(options.agent);
    shareSignIn(signInFile(), join(home, 'data/opencode/auth.json'));
    return {
      ...Object.fromEntries(SWITCHED_OFF.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
      // It also reads ~/.opencode, whatever the XDG variables say.
      HOME: home,
      XDG_CONFIG_HOME: join(home, 'config'),
      XDG_DATA_HOME: join(home, 'data'),
      XDG_STATE_HOME: join(home, 'state'),
      XDG_CACHE_HOME: userFolder('CACHE'),
      OPENCODE_PURE: '1',
      OPENCODE_CONFIG_CONTENT: JSON.stringify(config(options, home)),
      // It listens on a port, through which any user of the machine could otherwise run commands.
      OPENCODE_SERVER_PASSWORD: randomUUID(),
      // Or it would download a plugin kit into each new home.
      npm_config_offline: 'true',
    };
  },
};

function config({ agent, gateway, systemPrompt }: EngineOptions, home: string): object {
  const servers = Object.keys(gateway.urls);
  const clash = servers.find((id) => OWN_TOOLS.test(id));
  if (clash) throw new UserError(`opencode would mix up tools.${clash} with a tool of its own. Choose another id.`);
  // In a file, since opencode would expand any {env:…} or {file:…} that stood in the settings.
  const promptFile = join(home, `prompt-${digest(systemPrompt)}.md`);
  writeFileAtomic.sync(promptFile, systemPrompt, { fsync: false });
  const permission = { '*': 'deny', ...Object.fromEntries(servers.map((id) => [`${id}_*`, 'allow'])) };
  return {
    ...providerSettings(),
    ...(agent.spec.model && { model: agent.spec.model }),
    permission,
    default_agent: 'agentkit',
    agent: { agentkit: { mode: 'primary', prompt: `{file:${promptFile}}`, permission }, title: { disable: true } },
    share: 'disabled',
    snapshot: false,
    // After a long message it would summarise, overflow and summarise again without end, paying each time.
    compaction: { auto: false },
    experimental: { mcp_timeout: DAY_MS },
  };
}

function providerSettings(): object {
  return Object.assign({}, ...usersConfigFiles().map((file) => usersSettings(file, JSON5.parse, PROVIDER_KEYS)));
}

function usersConfigFiles(): string[] {
  return ['opencode.json', 'opencode.jsonc'].map((name) => join(userFolder('CONFIG'), 'opencode', name));
}

function signInFile(): string {
  return join(userFolder('DATA'), 'opencode/auth.json');
}
