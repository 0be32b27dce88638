import type { PlanEntry, SessionUpdate, ToolCall, ToolCallContent, ToolKind } from '@agentclientprotocol/sdk';
import { APPROVE, type Card, isBlocking } from '../../domain/cards/card.ts';
import { describeSettlement } from '../../domain/cards/view.ts';
import { describeResult } from '../../domain/run/describe.ts';
import type { Draft } from '../../domain/run/draft.ts';
import type { RunEvent } from '../../domain/run/events.ts';
import type { ToolUse } from '../../domain/run/ledger.ts';
import { oneLine } from '../../domain/text.ts';
import { cardText } from '../card-text.ts';
import { printable } from '../output.ts';
import { Thoughts } from './thoughts.ts';

const TITLE_WIDTH = 120;
const LIST_ITEM = /^\s*(?:\d+[.)]|[-*])\s+(.+)$/gm;
const KINDS = new Map<string, ToolKind>([
  ['Read', 'read'],
  ['Grep', 'search'],
  ['Glob', 'search'],
  ['Edit', 'edit'],
  ['Write', 'edit'],
  ['NotebookEdit', 'edit'],
  ['Bash', 'execute'],
  ['WebFetch', 'fetch'],
  ['WebSearch', 'fetch'],
]);

/** Turns one run's events, given in order, into what an editor shows. */
export class Narrator {
  private plan: string[] = [];
  private refusals = 0;
  private readonly thoughts = new Thoughts();
  private readonly cards = new Map<string, Card>();
  private readonly unfinished = new Set<string>();
  private readonly run: string;

  constructor(run: string) {
    this.run = run;
  }

  tell(event: RunEvent | Draft): SessionUpdate[] {
    const { thoughts } = this;
    switch (event.type) {
      case 'draft':
        return thought(thoughts.drafted(event));
      case 'act':
        return thought(thoughts.replied(event.text));
      case 'plan':
        this.plan = [...event.text.matchAll(LIST_ITEM)].map(([, item = '']) => item);
        if (this.plan.length === 0) this.plan = [event.text];
        return [...thought(thoughts.logged(event.text, '[plan] ')), ...this.planAs('pending')];
      case 'step_started':
        return event.step === 'act' ? this.planAs('in_progress') : [];
      case 'check':
      case 'reflect':
      case 'error':
        return thought(thoughts.logged(event.text, `[${event.type}] `));
      case 'ceo_thinking':
        return thought(thoughts.logged(event.text));
      case 'call_started':
        this.unfinished.add(event.call);
        return [{ sessionUpdate: 'tool_call', ...toolCall(event.call, event), status: 'in_progress' }];
      case 'call_finished':
        this.unfinished.delete(event.call);
        return [finished(event.call, event.ok, event.output)];
      case 'call_refused': {
        const call = toolCall(`${this.run}-refused-${++this.refusals}`, event);
        return [{ sessionUpdate: 'tool_call', ...call, status: 'failed', content: content(event.reason) }];
      }
      case 'card_opened':
        this.cards.set(event.card.id, event.card);
        return [{ sessionUpdate: 'tool_call', ...cardAsToolCall(event.card) }];
      case 'card_settled': {
        const { decision } = event;
        const yes = this.cards.get(event.card)?.tool ? decision?.action === APPROVE : decision !== undefined;
        return [finished(event.card, yes, `It was ${describeSettlement(event)}.`)];
      }
      case 'waiting':
        return thought(thoughts.logged('Waiting for the owner. The question is in the Inbox; see "agentkit inbox".'));
      case 'end':
        return [
          ...[...this.unfinished].map((call) => finished(call, false, 'The call was cut off before it answered.')),
          // The agent does not say which of its items it is on, so they move together.
          ...this.planAs(event.status === 'done' ? 'completed' : 'pending'),
          said('agent_message_chunk', describeResult(event)),
        ];
      default:
        return [];
    }
  }

  private planAs(status: PlanEntry['status']): SessionUpdate[] {
    const entries = this.plan.map((content): PlanEntry => ({ content, priority: 'medium', status }));
    return entries.length > 0 ? [{ sessionUpdate: 'plan', entries }] : [];
  }
}

export function said(
  sessionUpdate: `${'user_message' | 'agent_message' | 'agent_thought'}_chunk`,
  text: string,
): SessionUpdate {
  return { sessionUpdate, content: { type: 'text', text } };
}

export function cardAsToolCall(card: Card): ToolCall {
  return {
    toolCallId: card.id,
    title: printable(card.title),
    // Never "read" or "search", which clients tend to allow without asking. The owner has gated this call.
    kind: 'other',
    status: isBlocking(card) ? 'pending' : 'completed',
    rawInput: card.call?.input,
    content: content(printable(cardText(card))),
  };
}

function toolCall(toolCallId: string, { tool, input }: ToolUse): ToolCall {
  const title = oneLine(`${tool} ${JSON.stringify(input) ?? ''}`, TITLE_WIDTH);
  return { toolCallId, title, kind: KINDS.get(tool) ?? 'other', rawInput: input };
}

function thought(text: string): SessionUpdate[] {
  return text ? [said('agent_thought_chunk', text)] : [];
}

function finished(toolCallId: string, ok: boolean, text: string): SessionUpdate {
  return { sessionUpdate: 'tool_call_update', toolCallId, status: ok ? 'completed' : 'failed', content: content(text) };
}

/** Fenced, since editors render Markdown, which could hide a part of what the owner approves. */
function content(text: string): ToolCallContent[] {
  const longestRun = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return [{ type: 'content', content: { type: 'text', text: `${fence}\n${text}\n${fence}` } }];
}
