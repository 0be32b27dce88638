import { open } from 'node:fs/promises';

/** Resolves once the file would outlast a power cut. */
export async function flush(path: string): Promise<void> {
  const file = await open(path);
  await file.sync().finally(() => file.close());
}
