import { Client } from '@temporalio/client';
import type { DataConverter } from '@temporalio/common';
import type { NativeConnectionOptions } from '@temporalio/worker';
import { distFile } from '../dist-file.ts';
import { createCodec } from './codec.ts';
import { explainConnectError, openConnection } from './connection.ts';
import { joinEmbeddedServer } from './embedded.ts';
import { externalServer } from './external.ts';
import { loadKey } from './key.ts';
import { checkKey } from './key-check.ts';

export interface Temporal {
  client: Client;
  namespace: string;
  address: string;
  embedded: boolean;
  /** For `Worker.create`. */
  dataConverter: DataConverter;
  /** For `NativeConnection.connect`. */
  nativeOptions: NativeConnectionOptions;
  /** Call it after the workers have stopped, since the embedded server may stop with it. */
  close(): Promise<void>;
}

export interface ConnectOptions {
  /** Hears of a first download and, later, of an embedded server that cannot be restarted. */
  onProgress?: (line: string) => void;
  /** Called if the embedded server has to start first, which leaves a fifth of a second to use. */
  whileStarting?: () => Promise<unknown>;
  env?: NodeJS.ProcessEnv;
}

/** Connects to the server that the `TEMPORAL_*` variables name, or else to the home's own, which it keeps running. */
export async function connect(settings: ConnectOptions = {}): Promise<Temporal> {
  const { env = process.env, onProgress = () => {}, whileStarting } = settings;
  const key = await loadKey(env);
  const dataConverter: DataConverter = {
    payloadCodecs: [createCodec(key.bytes)],
    failureConverterPath: distFile('failure-converter.cjs'),
  };
  const server = externalServer(env) ?? (await joinEmbeddedServer(env, onProgress));
  const { namespace, embedded, options } = server;
  const { connection, disconnect } = openConnection(server);
  const close = (): Promise<void> => disconnect().finally(server.leave);

  try {
    const client = new Client({ connection, namespace, dataConverter });
    if (server.starting) await Promise.all([server.starting, whileStarting?.()]);
    await connection.withDeadline(Date.now() + server.patienceMs, () => checkKey(client, server, key.source));
    return { client, namespace, address: options.address, embedded, dataConverter, nativeOptions: options, close };
  } catch (error) {
    await close();
    throw explainConnectError(error, server);
  }
}
