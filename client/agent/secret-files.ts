import { readFileSync, statSync } from 'node:fs';
import picomatch from 'picomatch';

const GLOB = { dot: true, nocase: true };
const LARGEST_KEY_FILE = 64 * 1024;
const PRIVATE_KEY = /PRIVATE KEY( BLOCK)?-----(\\[rn]|\s)+([A-Za-z\d+/]{40}|Proc-Type)/;

const isEnvironmentFile = picomatch(['**/.env', '**/.env.*', '**/*.env', '**/.envrc'], GLOB);
const hasSecretName = picomatch(
  [
    '**/{.ssh,.aws,.gnupg,.kube,.docker,.claude,.codex,.agentmanager,secrets,.secrets}{,/**}',
    '**/{.npmrc,.netrc,.pypirc,.pgpass,.git-credentials,.claude.json,auth.json}',
    '**/*.{key,p12,pfx,jks,keystore,kdbx,secret,token}',
    '**/{,.,*[-_.]}{secret,secrets,credentials,token,password,apikey,api-key,api_key}{,.json,.yaml,.yml,.toml,.txt,.ini}',
    '**/client_secret*.json',
  ],
  GLOB,
);

/** Judges a file or folder by its path within the agent's folder, and a small file by its text too. */
export function isSecretFile(relative: string, real: string): boolean {
  const path = relative.replace(/^(\.\.\/)+/, '');
  if (isEnvironmentFile(path)) return true;
  // Published packages have folders with such names, and keys for their own tests.
  if (/(^|\/)node_modules\//.test(path)) return false;
  if (hasSecretName(path)) return true;
  const stats = statSync(real);
  return stats.isFile() && stats.size <= LARGEST_KEY_FILE && PRIVATE_KEY.test(readFileSync(real, 'latin1'));
}
