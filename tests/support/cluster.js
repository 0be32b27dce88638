import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { parse } from 'yaml';
import { PROJECT } from '../../harness/environment.ts';
import { freePort } from '../../harness/free-port.ts';
import { until } from '../../harness/until.ts';

export const compose = parse(readFileSync(join(PROJECT, 'docker-compose.yml'), 'utf8'), { merge: true });

/**
 * A Temporal that agentkit does not manage, with the Compose file's settings and its namespace made by that file's
 * script. It keeps four partitions for each queue, as a cluster does unless it is told otherwise.
 */
export function useCluster(t) {
  const cluster = {};
  let server;

  beforeAll(async () => {
    const { AGENTKIT_TEMPORAL_BIN: binary, PATH, HOME } = t.sandbox.env;
    const { namespace, 'temporal-ui': ui } = compose.services;
    const [port, uiPort] = [await freePort(), await freePort()];
    const settings = Object.entries(parse(compose.configs.temporal.content)).map(
      ([key, [{ value }]]) => `--dynamic-config-value=${key}=${key.endsWith('Partitions') ? 4 : value}`,
    );
    server = execa(
      binary,
      [
        ...['server', 'start-dev', '--ip=127.0.0.1', `--port=${port}`, `--ui-port=${uiPort}`, ...settings],
        '--dynamic-config-value=frontend.enableServerVersionCheck=false',
        `--ui-public-path=${ui.environment.TEMPORAL_UI_PUBLIC_PATH}`,
        `--ui-codec-endpoint=${ui.environment.TEMPORAL_CODEC_ENDPOINT}`,
      ],
      { env: { PATH, HOME }, extendEnv: false, reject: false, stdio: 'ignore' },
    );
    cluster.address = `127.0.0.1:${port}`;
    cluster.ui = `http://127.0.0.1:${uiPort}`;
    await until(() => fetch(cluster.ui).catch(() => {}));

    const where = { TEMPORAL_ADDRESS: cluster.address, TEMPORAL_NAMESPACE: namespace.environment.TEMPORAL_NAMESPACE };
    const [shell, ...args] = namespace.command.map((word) => word.replaceAll('$$', '$'));
    const env = { ...where, HOME, PATH: `${join(binary, '..')}:${PATH}` };
    cluster.makeNamespace = () => execa(shell, args, { env, extendEnv: false });
    await cluster.makeNamespace();
    const AGENTKIT_KEY = randomBytes(32).toString('hex');
    /** The variables of one host, which has a home of its own. */
    cluster.host = (name) => ({ ...where, AGENTKIT_KEY, AGENTMGR_HOME: join(t.sandbox.folder, `host-${name}`) });
  });

  afterAll(async () => {
    server.kill('SIGKILL');
    await server;
  });
  return cluster;
}
