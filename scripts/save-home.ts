// Saves a home and an agent for tests/saved-homes.test.js. Run it at each release, after a build, and keep the earlier ones.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { join, relative } from 'node:path';
import { create } from 'tar';
import { VERSION } from '../domain/version.ts';
import { AGENTKIT } from '../harness/agent-process.ts';
import { PROJECT } from '../harness/environment.ts';
import { processesIn } from '../harness/processes.ts';
import { Sandbox } from '../harness/sandbox.ts';
import { until } from '../harness/until.ts';

/** These name a path or a process, and are made again. */
const LEFT_OUT = /\/(names|folders)\/|\.(lock|log|pid|port)$|-shm$|\/lock$/;
/** Temporal records each worker's host. */
const ON_NAMELESS_HOST = ['unshare', '-r', '--uts', 'sh', '-c', 'hostname nameless && exec "$@"', 'sh'];

const sandbox = await Sandbox.create(({ step, input, results }) => {
  if (step === 'reflect') return 'The owner likes receipts.';
  if (step !== 'act' || input !== 'Write a receipt.' || results.length > 0) return undefined;
  return { calls: [{ tool: 'Bash', input: { command: 'mkdir receipt' } }] };
});
sandbox.env.AGENTKIT_TEMPORAL_LINGER = '0';

try {
  const { folder } = sandbox;
  const token = (await sandbox.cli(['token', 'create', 'saved', '--role=owner'])).stdout.trim();
  writeFileSync(join(folder, 'token'), token);
  const agent = sandbox.writeAgent({ name: 'saved', approve: ['Bash'], approveTimeout: '36500d' });
  const server = await sandbox.serve(agent, { command: [...ON_NAMELESS_HOST, process.execPath, AGENTKIT] });
  await server.post('/api/chat', { message: 'My name is Ada.', conversation: 'kept' });
  await server.post('/api/chat?wait=false', { message: 'Write a receipt.', conversation: 'kept' });
  await until(async () => (await server.get<{ status: string }[]>('/api/runs')).body[0]?.status === 'waiting');
  await until(async () => (await server.get<unknown[]>('/api/approvals')).body.length > 0);
  await server.stop();
  await until(() => processesIn(folder).length === 0);

  const files = [join(folder, 'token'), ...filesIn(join(folder, 'home/.agentmanager')), ...filesIn(agent)];
  for (const file of files) {
    const local = [folder, PROJECT, `${homedir()}/`, `@${hostname()}`].find((text) =>
      readFileSync(file).includes(text),
    );
    if (local) throw new Error(`${file} holds "${local}". Leave the file out, or keep that out of it.`);
  }
  const homes = join(PROJECT, 'tests/fixtures/homes');
  mkdirSync(homes, { recursive: true });
  await create(
    { file: join(homes, `${VERSION}.tar.gz`), cwd: folder, gzip: { level: 9 }, portable: true },
    files.map((file) => relative(folder, file)),
  );
} finally {
  await sandbox.close();
}

function filesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((path) => !LEFT_OUT.test(path));
}
