import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Client } from '@temporalio/client';
import { ApplicationFailure } from '@temporalio/common';
import { cleanUp, newHome, onCleanup, scratchFolder, startWorkflow, statusOf } from './support/temporal.js';

const MARKER = 'agentkit/key';
const OTHER_KEY = { AGENTKIT_KEY: 'ab'.repeat(32) };
const userError = (pattern) => ({ name: 'UserError', message: expect.stringMatching(pattern) });

let home;
let temporal;
let keyFile;
let keyless;

beforeAll(async () => {
  home = await newHome();
  temporal = await home.connect();
  keyFile = join(home.env.AGENTMGR_HOME, 'private/key');
  keyless = new Client({ connection: temporal.client.connection });
});
afterAll(cleanUp);

describe('the key', () => {
  test('keeps inputs, memos and failure messages out of the database', async () => {
    const secret = 'planted-secret';
    await startWorkflow(temporal, 'findable-id', { args: [secret], memo: { secret } });
    const { failureConverter, payloadConverter } = temporal.client.options.loadedDataConverter;
    const failure = failureConverter.errorToFailure(ApplicationFailure.create({ message: secret }), payloadConverter);

    const stored = readdirSync(home.files.folder).map((name) => readFileSync(join(home.files.folder, name), 'latin1'));
    expect(stored.join().includes('findable-id')).toBe(true);
    expect(stored.join().includes(secret)).toBe(false);
    expect(failure.message).toBe('Encoded failure');
    expect((await temporal.client.workflow.getHandle('findable-id').describe()).memo).toEqual({ secret });
  });

  test("is refused when it is not the namespace's", async () => {
    await expect(home.connect(OTHER_KEY)).rejects.toMatchObject(userError(/^The key in AGENTKIT_KEY is not the one/));
  });

  test('is still checked after a stranger terminates the marker, which then heals', async () => {
    await keyless.workflow.getHandle(MARKER).terminate();
    await expect(home.connect(OTHER_KEY)).rejects.toThrow('is not the one');

    await Promise.all([home.connect(), home.connect()]);
    expect(await statusOf(temporal, MARKER)).toBe('RUNNING');
  });

  test('is not shut out by a marker made without any key', async () => {
    const forged = { memo: { proof: 'agentkit' }, workflowIdConflictPolicy: 'TERMINATE_EXISTING' };
    await startWorkflow({ client: keyless }, MARKER, forged);

    await home.connect();
    await expect(home.connect(OTHER_KEY)).rejects.toThrow('is not the one');
  });

  test('is reported, not replaced, when it is malformed or lost', async () => {
    const key = readFileSync(keyFile, 'utf8');
    try {
      await expect(home.connect({ AGENTKIT_KEY: 'hunter2' })).rejects.toMatchObject(
        userError(/AGENTKIT_KEY is not 64/),
      );
      writeFileSync(keyFile, key.slice(10));
      await expect(home.connect()).rejects.toMatchObject(userError(/private\/key is not 64 .* Restore/));
      rmSync(keyFile);
      await expect(home.connect()).rejects.toMatchObject(userError(/private\/key is missing/));
      expect(existsSync(keyFile)).toBe(false);
    } finally {
      writeFileSync(keyFile, key);
    }
  });
});

test('the server hands a new workflow its first task eagerly', async () => {
  const { eagerWorkflowTask } = await temporal.client.workflowService.startWorkflowExecution({
    namespace: temporal.namespace,
    workflowId: 'eager',
    requestId: 'eager',
    workflowType: { name: 'idle' },
    taskQueue: { name: 'unpolled' },
    requestEagerExecution: true,
  });
  expect(eagerWorkflowTask.workflowExecution.workflowId).toBe('eager');
});

describe('another server', () => {
  const visitor = (env) => newHome({ env: { AGENTKIT_KEY: readFileSync(keyFile, 'utf8'), ...env } });

  test('is used when TEMPORAL_ADDRESS names it, and none is started', async () => {
    const other = await visitor({ TEMPORAL_ADDRESS: temporal.address });
    const remote = await other.connect();
    await startWorkflow(remote, 'from-afar');

    expect(remote).toMatchObject({
      embedded: false,
      namespace: 'default',
      nativeOptions: { address: temporal.address },
    });
    expect(await statusOf(temporal, 'from-afar')).toBe('RUNNING');
    expect(existsSync(other.files.folder)).toBe(false);
  });

  test('can come from a profile', async () => {
    const file = join(scratchFolder(), 'temporal.toml');
    writeFileSync(file, `[profile.work]\naddress = "${temporal.address}"\n`);
    const other = await visitor({ TEMPORAL_CONFIG_FILE: file });

    expect((await other.connect({ TEMPORAL_PROFILE: 'work' })).address).toBe(temporal.address);
    await expect(other.connect({ TEMPORAL_PROFILE: 'typo' })).rejects.toMatchObject(userError(/typo/));
  });

  test('that lacks the namespace is reported', async () => {
    const other = await visitor({ TEMPORAL_ADDRESS: temporal.address, TEMPORAL_NAMESPACE: 'absent' });
    await expect(other.connect()).rejects.toMatchObject(userError(/has no namespace "absent"\. Create it/));
  });

  test('that cannot be reached is reported', async () => {
    const rude = createServer((socket) => socket.destroy());
    await new Promise((resolve) => rude.listen(0, '127.0.0.1', resolve));
    onCleanup(() => rude.close());
    const other = await visitor({ TEMPORAL_ADDRESS: `127.0.0.1:${rude.address().port}` });

    await expect(other.connect()).rejects.toMatchObject(userError(/^Cannot use Temporal at 127.*\nCheck that it is/s));
  });
});
