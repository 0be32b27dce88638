import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Agent } from '../../../client/agent/load.ts';
import { engineEnvironment } from '../../environment.ts';
import { engineCommand } from '../command.ts';
import type { EngineOptions } from '../engine.ts';

export const TOKEN_VARIABLE = 'AGENTKIT_GATEWAY_TOKEN';
const DAY_MS = 24 * 60 * 60 * 1000;

// By name and not as CLAUDE_*, which would also pass on the state of a Claude Code session that started us.
export const VENDOR_VARIABLES = new RegExp(
  `^(${[
    'ANTHROPIC_\\w+',
    'CLAUDE_CONFIG_DIR',
    'CLAUDE_CODE_(OAUTH_TOKEN|USE_\\w+|SKIP_\\w+_AUTH|CLIENT_\\w+|MAX_RETRIES|MAX_OUTPUT_TOKENS)',
    'CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC',
    'DISABLE_(TELEMETRY|ERROR_REPORTING|AUTOUPDATER)',
  ].join('|')})$`,
);

export function claudeCommand(): [string, ...string[]] {
  return engineCommand('claude', 'AGENTKIT_CLAUDE_BIN', 'Install Claude Code');
}

export function claudeSecrets({ spec, workdir }: Agent): { variables: RegExp; files: string[] } {
  const folders = [spec.env.CLAUDE_CONFIG_DIR, process.env.CLAUDE_CONFIG_DIR, join(homedir(), '.claude')];
  return {
    variables: VENDOR_VARIABLES,
    files: folders.flatMap((folder) => (folder ? resolve(workdir, folder, '.credentials.json') : [])),
  };
}

export function claudeEnvironment({ spec }: Agent): Record<string, string> {
  return {
    // The CLI's own ten retries take three minutes, even for a bad key. We back off from the fourth on.
    CLAUDE_CODE_MAX_RETRIES: '3',
    ...engineEnvironment(VENDOR_VARIABLES, spec.env),
    ...(spec.model && { ANTHROPIC_MODEL: spec.model }),
    CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
    // The gateway cuts results by their characters, and no result within that limit may be taken out for its tokens.
    MAX_MCP_OUTPUT_TOKENS: '200000',
    // The ledger must see a command end.
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
    CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: '1',
  };
}

export function claudeArguments({ gateway, builtIns, hidden, agent, resume, budgetUsd }: EngineOptions): string[] {
  const headers = { Authorization: `Bearer \${${TOKEN_VARIABLE}}` };
  const mcpServers = Object.fromEntries(
    Object.entries(gateway.urls).map(([id, url]) => [id, { type: 'http', url, headers, timeout: DAY_MS }]),
  );
  const permissions = {
    // The gateway judges these.
    allow: Object.keys(gateway.urls).map((id) => `mcp__${id}`),
    // The policy is asked through a hook, but a hook that fails lets reads and `ls` through. This rule does not.
    ask: builtIns,
    // Grep and Glob leave out what these cover.
    deny: [...hidden.map(escapeGlob), `${escapeGlob(agent.workdir)}/**/.agentkit`].map((path) => `Read(/${path}/**)`),
  };
  return [
    '--print',
    '--verbose',
    '--input-format=stream-json',
    '--output-format=stream-json',
    '--include-partial-messages',
    '--setting-sources=',
    '--strict-mcp-config',
    '--disable-slash-commands',
    '--system-prompt-snapshot=off',
    '--permission-mode=default',
    '--permission-prompt-tool=stdio',
    `--tools=${builtIns.join(',')}`,
    ...['--settings', JSON.stringify({ permissions })],
    ...['--mcp-config', JSON.stringify({ mcpServers })],
    ...(resume === undefined ? [] : [`--resume=${resume}`]),
    ...(budgetUsd === undefined ? [] : [`--max-budget-usd=${budgetUsd}`]),
  ];
}

function escapeGlob(path: string): string {
  return path.replace(/[*?[\]\\]/g, '\\$&');
}
