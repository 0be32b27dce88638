import type { ReactNode } from 'react';
import type { Draft } from '../../domain/run/draft.ts';
import type { StepName } from '../../domain/run/events.ts';
import { endOf, type RunHistory } from '../../domain/run/summary.ts';
import { readCheckVerdict } from '../../domain/run/verdict.ts';
import { dollars } from '../../domain/text.ts';
import { durationText } from './run-status.tsx';
import { StepItem } from './step-item.tsx';
import { type Item, stepsOf } from './steps.ts';

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });
const TITLES: Record<StepName, string> = { plan: 'Plan', act: 'Act', check: 'Check', reflect: 'Reflect' };

export function Timeline({ history, draft }: { history: RunHistory; draft?: Draft }): ReactNode {
  const steps = stepsOf(history, draft);
  const over = endOf(history) !== undefined;
  if (steps.length === 0)
    return <p className="nothing">{over ? 'It ended before its first step.' : 'It is waiting for its turn.'}</p>;
  return (
    <ol className="timeline">
      {Object.entries(steps).map(([place, { name, t, ms, costUsd, items }]) => (
        <li key={place} data-open={ms === undefined}>
          <header>
            <h3>{name ? TITLES[name] : 'Between steps'}</h3>
            <span className="detail">
              {[name && ms !== undefined && durationText(ms), costUsd !== null && dollars(costUsd)]
                .filter(Boolean)
                .join(' · ')}
            </span>
            <time className="detail" dateTime={t}>
              {CLOCK.format(new Date(t))}
            </time>
          </header>
          {Object.entries(items).map(([order, item]) => (
            <StepItem key={order} item={inWords(name, item)} over={over} />
          ))}
        </li>
      ))}
    </ol>
  );
}

/** A check answers in JSON, and a reflection often with one bare word. */
function inWords(step: StepName | undefined, item: Item): Item {
  if (item.kind !== 'reply') return item;
  if (step === 'reflect' && /^nothing\W*$/i.test(item.text)) return { ...item, text: 'Nothing new to remember.' };
  const verdict = step === 'check' && readCheckVerdict(item.text);
  if (!verdict) return item;
  return { ...item, text: verdict.done ? 'The goal is met.' : `The goal is not met yet. ${verdict.remaining}` };
}
