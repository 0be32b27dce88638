import { isWithin } from '../../client/os/folders.ts';
import { locate } from '../../domain/policy/places.ts';
import { type Call, changesThings, createPolicy, judge } from '../../domain/policy/policy.ts';
import { type CallResult, eventsOf } from '../../domain/run/events.ts';
import { inTurn, isTool } from '../../domain/suite/calls.ts';
import type { NewCall } from '../gateway/ledger.ts';
import type { RunContext } from '../run-context.ts';

const RECORDED: CallResult = {
  ok: true,
  output:
    'This run is a test, so the call was recorded and not made. Go on as if it had worked; no later read will show it.',
};

/** In a test, answers a call that the policy has let through but that must not run. Undefined if it may run. */
export function standIn(run: RunContext, call: Call, entry: NewCall): Promise<CallResult> | undefined {
  if (!run.bench.agent.underTest) return undefined;
  const canned = cannedResult(run, call.tool);
  if (!canned && mayRun(run, call)) return undefined;
  const result = canned ?? RECORDED;
  return run.ledger
    .enter({ ...entry, standIn: canned ? 'canned' : 'recorded' })
    .then((open) => open.settle(result))
    .then(() => result);
}

function cannedResult({ bench, journal }: RunContext, tool: string): CallResult | undefined {
  const [, results = []] =
    Object.entries(bench.agent.underTest?.tools ?? {}).find(([pattern]) => isTool(pattern, tool)) ?? [];
  return inTurn(results, eventsOf(journal.events, 'call_started').filter((call) => call.tool === tool).length);
}

function mayRun({ bench: { agent, toolbox } }: RunContext, call: Call): boolean {
  if (!changesThings(call)) return true;
  const { places } = toolbox.policy;
  if (call.kind === 'write' && locate(places, call.path).targets.every((path) => isWithin(path, agent.folder)))
    return true;
  const permitted = createPolicy({ ...places, allow: agent.underTest?.permit ?? [], approve: [] });
  return judge(permitted, call, { mayChange: true }).kind === 'allow';
}
