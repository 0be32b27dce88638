import { join } from 'node:path';
import { stringify } from 'smol-toml';
import writeFileAtomic from 'write-file-atomic';
import type { Agent } from '../../../client/agent/load.ts';
import { engineEnvironment } from '../../environment.ts';
import { privateHome, shareSignIn } from '../private-home.ts';
import { keyVariable, providerSettings, signInFile, vendorVariables } from './account.ts';

const FEATURES_OFF = `shell_tool shell_snapshot view_image goals apps plugins hooks sleep_tool image_generation
  tool_suggest browser_use computer_use unbounded_connection_retries`.split(/\s+/);

/** Gives Codex a home with our settings and the user's sign-in, and returns the environment that points it there. */
export function prepareHome(agent: Agent): Record<string, string> {
  const home = privateHome(agent);
  shareSignIn(signInFile(agent), join(home, 'auth.json'));
  const config = {
    ...provider(agent),
    project_doc_max_bytes: 0,
    // They would tell the model that it cannot write, which holds only for the tools that are off.
    include_permissions_instructions: false,
    web_search: 'disabled',
    analytics: { enabled: false },
    skills: { include_instructions: false, bundled: { enabled: false } },
    agents: { enabled: false },
    features: Object.fromEntries(FEATURES_OFF.map((feature) => [feature, false])),
    projects: { [agent.workdir]: { trust_level: 'untrusted' } },
  };
  writeFileAtomic.sync(join(home, 'config.toml'), stringify(config), { mode: 0o600, fsync: false });
  return { ...engineEnvironment(vendorVariables(agent), agent.spec.env), CODEX_HOME: home };
}

/** app-server takes a key from the environment only for a provider that names its variable. */
function provider(agent: Agent): object {
  const settings = providerSettings(agent);
  const env_key = keyVariable(agent);
  if (!env_key) return settings;
  const base_url = settings.openai_base_url ?? agent.spec.env.OPENAI_BASE_URL ?? process.env.OPENAI_BASE_URL;
  return { model_provider: 'key', model_providers: { key: { name: 'OpenAI', env_key, base_url } } };
}
