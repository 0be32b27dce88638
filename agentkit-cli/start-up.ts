import { type ConnectOptions, connect, type Temporal } from '../client/temporal/connect.ts';
import { type Defer, withCleanUp } from '../worker/clean-up.ts';
import type { Log } from '../worker/log.ts';
import { stderrLog } from './output.ts';

export async function connectFor(log: Log, defer: Defer, options?: ConnectOptions): Promise<Temporal> {
  const temporal = await connect({ onProgress: log.info, ...options });
  defer(temporal.close);
  return temporal;
}

export function withTemporal<T>(work: (temporal: Temporal, defer: Defer) => Promise<T>): Promise<T> {
  return withCleanUp(async (defer) => work(await connectFor(stderrLog(), defer), defer));
}
