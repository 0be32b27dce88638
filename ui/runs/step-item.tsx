import { Brain, ChevronRight, Flag, Info, Wrench } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Card } from '../../domain/cards/card.ts';
import { clip, oneLine } from '../../domain/text.ts';
import { CardView } from '../cards/card-view.tsx';
import { ToolInput } from '../cards/tool-input.tsx';
import { useCard } from '../cards/use-card.ts';
import { Button } from '../components/button.tsx';
import { Markdown } from '../components/markdown.tsx';
import { Pill } from '../components/pill.tsx';
import { Notice, Spinner } from '../components/states.tsx';
import { durationText } from './run-status.tsx';
import type { CallItem, Item } from './steps.ts';

/** Past this, text waits for a click, since laying out megabytes stalls a page. */
const SHOWN_AT_FIRST = 20_000;

/** `over` says that the run has ended, so that a call with no result will get none. */
export function StepItem({ item, over }: { item: Item; over: boolean }): ReactNode {
  switch (item.kind) {
    case 'call':
      return <Call call={item} over={over} />;
    case 'card':
      return <RunCard card={item.card} over={over} />;
    case 'thought':
      return <Thought text={item.text} />;
    case 'reply':
      return <LongText text={item.text} markdown />;
    case 'error':
      return <Notice tone="amber">{item.text}</Notice>;
    case 'note':
      return (
        <p className="trace">
          <Info /> <span className="verbatim">{item.text}</span>
        </p>
      );
  }
}

/** The log keeps a card for longer than the Inbox does. */
function RunCard({ card, over }: { card: Card; over: boolean }): ReactNode {
  const kept = useCard(card.id);
  if (kept.card || !kept.error || !over) return <CardView id={card.id} />;
  return (
    <p className="trace">
      <Flag /> {card.title}
    </p>
  );
}

function Thought({ text }: { text: string }): ReactNode {
  return (
    <div className="trace">
      <Brain role="img" aria-label="Thinking" />
      <LongText text={text} markdown />
    </div>
  );
}

export function LongText({ text, markdown }: { text: string; markdown?: boolean }): ReactNode {
  const [whole, setWhole] = useState(false);
  const shown = whole ? text : clip(text, SHOWN_AT_FIRST);
  return (
    <div className="long-text">
      {markdown ? <Markdown>{shown}</Markdown> : <p className="verbatim">{shown}</p>}
      {shown !== text && (
        <Button className="more" onClick={() => setWhole(true)}>
          Show all {text.length.toLocaleString()} characters
        </Button>
      )}
    </div>
  );
}

function Call({ call: { tool, input, result, refused, ms }, over }: { call: CallItem; over: boolean }): ReactNode {
  const [opened, setOpened] = useState(false);
  return (
    <details className="call" onToggle={() => setOpened(true)}>
      <summary>
        {result || over ? <Wrench /> : <Spinner />}
        <code title={tool}>{tool.replace(/^mcp__(.+?)__/, '$1.')}</code>
        <span className="truncate">{oneLine(gistOf(input), 200)}</span>
        {result?.ok === false && <Pill tone="red">{refused ? 'Refused' : 'Failed'}</Pill>}
        {!result && over && <Pill tone="amber">Outcome unknown</Pill>}
        {ms !== undefined && <span className="detail">{durationText(ms)}</span>}
        <ChevronRight className="chevron" />
      </summary>
      {opened && (
        <div className="stack">
          <ToolInput tool={tool} input={input} />
          {result && (
            <div className="call-output">
              <LongText text={result.output || '(no output)'} />
            </div>
          )}
        </div>
      )}
    </details>
  );
}

/** A file's whole path would push its name out of the line. */
function gistOf(input: unknown): string {
  const parts = Object.entries(input ?? {}).filter(([, value]) => typeof value !== 'object');
  const file = parts.find(([key]) => key === 'file_path');
  return file ? (String(file[1]).split('/').at(-1) ?? '') : parts.map(([, value]) => value).join(', ');
}
