import type { Card } from '../../domain/cards/card.ts';
import { describeEvent } from '../../domain/run/describe.ts';
import type { Draft } from '../../domain/run/draft.ts';
import { type CallResult, eventsOf, type RunEvent, type StepName } from '../../domain/run/events.ts';
import { costOf } from '../../domain/run/summary.ts';

export interface CallItem {
  kind: 'call';
  tool: string;
  input: unknown;
  refused?: boolean;
  result?: CallResult;
  ms?: number;
}

export type Item =
  CallItem | { kind: 'card'; card: Card } | { kind: 'thought' | 'note' | 'error' | 'reply'; text: string };

/** One attempt at a step or, with no name, what happened between two. */
export interface Step {
  name?: StepName;
  t: string;
  /** Absent while it goes on. */
  ms?: number;
  costUsd: number | null;
  items: Item[];
}

const ENDS_STEP = ['plan', 'act', 'check', 'reflect', 'error', 'waiting', 'end'];

/** Groups a run's log as a person reads it. */
export function stepsOf(events: readonly RunEvent[], draft?: Draft): Step[] {
  const results = new Map(eventsOf(events, 'call_finished').map((finished) => [finished.call, finished]));
  const steps: Step[] = [];
  let open: Step | undefined;
  const begin = (t: string, name?: StepName): Step => {
    if (open) open.ms = Date.parse(t) - Date.parse(open.t);
    open = { name, t, costUsd: null, items: [] };
    steps.push(open);
    return open;
  };

  for (const event of events) {
    if (event.type === 'step_started') begin(event.t, event.step);
    const item = itemOf(event, results);
    if (item) (open ?? begin(event.t)).items.push(item);
    if (!open || !ENDS_STEP.includes(event.type)) continue;
    Object.assign(open, { ms: Date.parse(event.t) - Date.parse(open.t), costUsd: costOf([event]) });
    open = undefined;
  }
  if (draft) open?.items.push({ kind: draft.kind === 'text' ? 'reply' : 'thought', text: draft.text });
  return steps;
}

function itemOf(event: RunEvent, results: Map<string, CallResult & { t: string }>): Item | undefined {
  switch (event.type) {
    case 'call_started': {
      const result = results.get(event.call);
      const ms = result && Date.parse(result.t) - Date.parse(event.t);
      return { kind: 'call', tool: event.tool, input: event.input, result, ms };
    }
    case 'call_refused':
      return {
        kind: 'call',
        tool: event.tool,
        input: event.input,
        refused: true,
        result: { ok: false, output: event.reason },
      };
    case 'card_opened':
      return { kind: 'card', card: event.card };
    case 'ceo_thinking':
      return { kind: 'thought', text: event.text };
    case 'plan':
    case 'act':
    case 'check':
    case 'reflect':
      return { kind: 'reply', text: event.text };
    case 'error':
      return { kind: 'error', text: event.text };
    case 'call_replayed':
    case 'evaluated':
    case 'grant_made':
    case 'grant_revoked':
    case 'cancel_requested':
      return { kind: 'note', text: describeEvent(event, 1000)?.trim() ?? '' };
    default:
      return undefined;
  }
}
