import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DefaultLogger, Runtime } from '@temporalio/worker';
import { distFile } from '../client/dist-file.ts';
import { createCodec } from '../client/temporal/codec.ts';
import { LightWorker, WORKFLOWS } from '../worker/light-worker.ts';

const FOLDER = join(import.meta.dirname, 'fixtures/histories');

test('the workflow histories saved from every release still replay', async () => {
  Runtime.install({ logger: new DefaultLogger('ERROR') });
  const files = readdirSync(FOLDER, { recursive: true }).filter((name) => name.endsWith('.json'));
  const histories = files.map((name) => JSON.parse(readFileSync(join(FOLDER, name), 'utf8')));
  const options = {
    workflowBundle: WORKFLOWS,
    dataConverter: {
      payloadCodecs: [createCodec(Buffer.alloc(32))],
      failureConverterPath: distFile('failure-converter.cjs'),
    },
  };
  const errors = [];
  for await (const { error } of LightWorker.runReplayHistories(options, histories)) errors.push(error?.message);

  expect(files.join()).toMatch(/card-.*logSettlement-.*runAgent-.*testSuite-/);
  expect(errors).toEqual(files.map(() => undefined));
});
