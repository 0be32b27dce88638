import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { realPath } from '../../client/agent/real-path.ts';
import { stateFolderOf } from '../../client/agent/state-folder.ts';
import { sessionFolder } from '../../client/builder/places.ts';
import { RunStore } from '../../client/runs/store.ts';
import { locate } from '../../domain/policy/places.ts';
import { eventsOf } from '../../domain/run/events.ts';
import { describeCall } from '../gateway/describe-call.ts';

const known = new Map<string, { bytes: number; paths: string[] }>();

/** From the session's ledger, which has each write before it is made. */
export function filesWrittenBy(session: string, workdir: string): string[] {
  const store = new RunStore(stateFolderOf(sessionFolder(session)));
  const places = { workdir, userHome: homedir(), realPath };
  return store.readIndex(0).records.flatMap(({ id }) => {
    const log = store.logPath(id);
    const bytes = statSync(log, { throwIfNoEntry: false })?.size ?? 0;
    if (known.get(log)?.bytes !== bytes) {
      const calls = eventsOf(store.find(id) ?? [], 'call_started').map(({ tool, input }) =>
        describeCall(tool, input, workdir),
      );
      const paths = calls.flatMap((call) => (call.kind === 'write' ? locate(places, call.path).targets : []));
      known.set(log, { bytes, paths });
    }
    return known.get(log)?.paths ?? [];
  });
}
