export type Defer = (undo: () => void | Promise<void>) => void;

/** Runs `work`, and then what it deferred, last first, however it ended. */
export async function withCleanUp<T>(work: (defer: Defer) => Promise<T>): Promise<T> {
  const deferred: Parameters<Defer>[0][] = [];
  try {
    return await work((undo) => deferred.unshift(undo));
  } finally {
    for (const undo of deferred) await undo();
  }
}
