import { CircleCheck, Clock, ListChecks } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { BUILDER_SOURCE } from '../../domain/builder/messages.ts';
import type { Draft } from '../../domain/run/draft.ts';
import type { StepName } from '../../domain/run/events.ts';
import type { RunRow } from '../../domain/run/listing.ts';
import { endOf, type RunHistory, summarize, wasCancelled } from '../../domain/run/summary.ts';
import { type CheckVerdict, readCheckVerdict } from '../../domain/run/verdict.ts';
import { dollars } from '../../domain/text.ts';
import { Button } from '../components/button.tsx';
import { Notice, Spinner } from '../components/states.tsx';
import { CancelButton, RetryButton } from '../runs/run-actions.tsx';
import { costText, durationText, RUN_LOOKS, RunIcon } from '../runs/run-status.tsx';
import { LongText, StepItem } from '../runs/step-item.tsx';
import { type Item, type Step, stepsOf } from '../runs/steps.ts';
import { useRun } from '../runs/use-run.ts';

const DOING: Record<StepName, string> = {
  plan: 'Planning…',
  act: 'Working…',
  check: 'Checking…',
  reflect: 'Finishing…',
};

interface ExchangeProps {
  run: RunRow;
  /** The run that the conversation is at, if any is open. */
  current: RunRow | undefined;
}

/** One message, and all that the agent did about it. */
export function Exchange({ run, current }: ExchangeProps): ReactNode {
  const {
    data: history,
    draft,
    error,
    refetch,
  } = useRun(run.agent, run.id, { follow: run.id === current?.id, version: run.status });
  return (
    <article className="exchange">
      <div className="bubble">
        <LongText text={history?.[0].input ?? run.input} />
      </div>
      {history && <Work history={history} draft={draft} />}
      {history && <Footer run={run} current={current} history={history} />}
      {!history && !!error && (
        <Notice tone="red">
          The reply could not be loaded. <Button onClick={() => refetch()}>Try again</Button>
        </Notice>
      )}
    </article>
  );
}

function Work({ history, draft }: { history: RunHistory; draft?: Draft }): ReactNode {
  const over = endOf(history) !== undefined;
  const steps = stepsOf(history, draft);
  const shown = (step: Step, item: Item): ReactNode => {
    if (item.kind !== 'reply' || step.name === 'act') return <StepItem item={item} over={over} />;
    // In a build session, the check is agentkit's own word on whether the agent loads.
    const verdict = step.name === 'check' && history[0].source === BUILDER_SOURCE && readCheckVerdict(item.text);
    if (verdict) return <Inspection {...verdict} />;
    return (
      step.name === 'plan' && (
        <div className="trace">
          <ListChecks role="img" aria-label="Plan" />
          <LongText text={item.text} markdown />
        </div>
      )
    );
  };
  return Object.entries(steps).flatMap(([place, step]) =>
    Object.entries(step.items).map(([order, item]) => (
      <div key={`${place} ${order}`} data-kind={step.name === 'plan' && item.kind === 'reply' ? 'plan' : item.kind}>
        {shown(step, item)}
      </div>
    )),
  );
}

function Inspection({ done, remaining }: CheckVerdict): ReactNode {
  return done ? (
    <p className="trace">
      <CircleCheck /> agentkit checked the agent, and it loads.
    </p>
  ) : (
    <Notice tone="amber">
      <p className="verbatim">{`agentkit checked the agent, and sent it back:\n${remaining}`}</p>
    </Notice>
  );
}

function Footer({ run: { agent, id }, current, history }: ExchangeProps & { history: RunHistory }): ReactNode {
  const { status, costUsd } = summarize(id, history);
  const end = endOf(history);
  const link = <Link href={`/runs/${agent}/${id}`}>View run</Link>;
  if (end) {
    const { tone, icon, label } = RUN_LOOKS[status];
    return (
      <>
        {status !== 'done' && (
          <Notice tone={tone} icon={icon}>
            {status === 'cancelled' ? 'Stopped.' : `${label}.`} {status !== 'cancelled' && end.reason}
          </Notice>
        )}
        <footer className="detail">
          <span>
            {durationText(end.ms)} · {costText(costUsd)}
          </span>
          {link}
          {status !== 'done' && (
            <RetryButton agent={agent} id={id} look="quiet">
              Retry
            </RetryButton>
          )}
        </footer>
      </>
    );
  }

  const step = history.findLast((event) => event.type === 'step_started')?.step;
  const behind =
    current && current.id !== id && (current.status === 'waiting' ? 'the card above' : 'the message above');
  const doing =
    status === 'waiting'
      ? 'Waiting for your answer'
      : step
        ? DOING[step]
        : behind
          ? `Queued behind ${behind}`
          : 'Queued';
  return (
    <footer className="detail" data-status={status}>
      {{ queued: <Clock />, running: <Spinner /> }[status as string] ?? <RunIcon status={status} />}
      <span role="status">{wasCancelled(history) ? 'Stopping…' : doing}</span>
      {costUsd !== null && <span>{dollars(costUsd)}</span>}
      <CancelButton agent={agent} id={id} look="quiet">
        {status === 'queued' ? 'Withdraw' : 'Stop'}
      </CancelButton>
    </footer>
  );
}
