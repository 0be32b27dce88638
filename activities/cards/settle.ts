import pRetry from 'p-retry';
import { HAPPENED } from '../../domain/cards/call-cards.ts';
import type { Settlement } from '../../domain/cards/card.ts';
import { messageOf } from '../../domain/errors.ts';
import { judge } from '../../domain/policy/policy.ts';
import { cardsOf, type RunCard } from '../../domain/run/cards.ts';
import { eventsOf } from '../../domain/run/events.ts';
import { isMcpTool, type ToolUse } from '../../domain/run/ledger.ts';
import { endOf, wasCancelled } from '../../domain/run/summary.ts';
import { abortable } from '../abortable.ts';
import { type FoundTool, outputOf } from '../gateway/toolbox.ts';
import type { RunContext } from '../run-context.ts';
import { standIn } from '../suite/stand-in.ts';

/** Records how a card was settled and acts on it. Each part is skipped if the log shows that it was done. */
export async function settleCard(run: RunContext, settlement: Settlement): Promise<void> {
  const { journal, ledger, desk } = run;
  const current = (): RunCard | undefined => cardsOf(journal.events).find(({ card }) => card.id === settlement.card);
  if (current() && !current()?.settlement) await journal.commit({ type: 'card_settled', ...settlement });
  const known = current();
  if (!known || endOf(journal.events) || wasCancelled(journal.events)) return;

  await grantFrom(run, known);
  await closeCutOffCall(run, known);
  const { permits, made, refusal } = known;
  if (permits && isMcpTool(permits.tool) && !made && !refusal) {
    // The log's copy of an edit has secrets masked; the tool gets what the owner typed.
    const edit = settlement.decision?.id === known.settlement?.decision?.id ? settlement.decision?.input : undefined;
    await makeCall(run, known, { ...permits, input: edit ?? permits.input });
  }
  await desk.raiseUnknownOutcomes(ledger.unknownOutcomes().filter(({ card }) => card === known.card.id));
  await desk.deliver();
}

async function makeCall(run: RunContext, { card, turn }: RunCard, use: ToolUse): Promise<void> {
  const { bench, journal, ledger, stopTurn, abandonCalls } = run;
  const refuse = (reason: string): Promise<void> =>
    journal.commit({ type: 'call_refused', ...use, reason, card: card.id });
  // A server that is briefly away must not use up an approval.
  const find = (): Promise<FoundTool> => abortable(bench.toolbox.find(use.tool), stopTurn);
  const tool = await pRetry(find, { retries: 4, signal: stopTurn }).catch(messageOf);
  stopTurn.throwIfAborted();
  if (typeof tool === 'string') return refuse(tool);
  // The agent's definition may have changed while the card waited.
  const verdict = judge(bench.toolbox.policy, tool.call, { mayChange: true });
  if (verdict.kind === 'refuse') return refuse(verdict.reason);

  const entry = { ...use, turn, changes: true, card: card.id };
  const standingIn = standIn(run, tool.call, entry);
  if (standingIn) return void (await standingIn);
  const call = await ledger.enter(entry);
  const patience = AbortSignal.any([abandonCalls, AbortSignal.timeout(bench.agent.spec.limits.stepTime)]);
  await tool.invoke(use.input, patience).then((result) => call.settle(outputOf(result)), call.lose);
}

async function closeCutOffCall({ journal, ledger }: RunContext, { card, settlement }: RunCard): Promise<void> {
  const cutOff = ledger.unknownOutcomes().find(({ call }) => call === card.cutOff?.call);
  if (!cutOff) return;
  const ok = settlement?.decision?.action === HAPPENED;
  const output = `The call was cut off, and the owner ${ok ? 'has confirmed that it took effect' : 'did not confirm that it took effect'}.`;
  await journal.commit({ type: 'call_finished', call: cutOff.call, tool: cutOff.tool, ok, output });
}

async function grantFrom({ journal, bench }: RunContext, { card, settlement, permits }: RunCard): Promise<void> {
  const decision = settlement?.decision;
  if (!decision?.grant || !permits || eventsOf(journal.events, 'grant_made').some(({ grant }) => grant === card.id))
    return;
  const { tool, input } = permits;
  const until = new Date(Date.parse(decision.at) + decision.grant.ms).toISOString();
  const matching = Object.fromEntries(decision.grant.matching.map((name) => [name, Object(input)[name]]));
  const seen = [...Object.keys(Object(input)), ...(tool === 'Bash' ? ['description', 'timeout'] : [])];
  const narrowed = decision.grant.matching.length > 0 ? { matching, arguments: seen } : { matching };
  // Logged first: a crash in between loses a grant, where the other order could bring back one that was revoked.
  await journal.commit({ type: 'grant_made', grant: card.id, tool, until, by: decision.by });
  bench.grants.add({
    id: card.id,
    run: journal.id,
    tool,
    rules: card.call?.rules ?? [],
    ...narrowed,
    until,
    by: decision.by,
  });
}
