import { useQuery } from '@tanstack/react-query';
import { ExternalLink } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation, useParams } from 'wouter';
import { BUILDER_SOURCE } from '../../domain/builder/messages.ts';
import type { Draft } from '../../domain/run/draft.ts';
import { eventsOf } from '../../domain/run/events.ts';
import { endOf, type RunHistory, summarize, wasCancelled } from '../../domain/run/summary.ts';
import { Obstacles } from '../agents/agent-status.tsx';
import { chatHref } from '../chat/address.ts';
import { DetailHeader, Figures, Section } from '../components/layout.tsx';
import { Loaded } from '../components/loaded.tsx';
import { Notice } from '../components/states.tsx';
import { fullTime, useNow } from '../components/time.tsx';
import { useAgent } from '../data/agents.ts';
import { get } from '../data/api.ts';
import { CancelButton, RetryButton } from './run-actions.tsx';
import { costText, durationText, RUN_LOOKS, RunPill } from './run-status.tsx';
import { LongText } from './step-item.tsx';
import { Timeline } from './timeline.tsx';
import { useRun } from './use-run.ts';

interface RunAddress {
  agent: string;
  id: string;
}

export default function RunPage(): ReactNode {
  const { agent, id } = useParams<{ agent: string; id: string }>();
  return <OneRun key={`${agent}/${id}`} agent={agent} id={id} />;
}

function OneRun({ agent, id }: RunAddress): ReactNode {
  const [, navigate] = useLocation();
  const run = useRun(agent, id, { follow: true });
  const ended = run.data && endOf(run.data);
  return (
    <>
      <DetailHeader back="/runs" section="Runs" title={id}>
        {ended && (
          <RetryButton agent={agent} id={id} onStarted={(next) => navigate(`/runs/${agent}/${next}`)}>
            Retry
          </RetryButton>
        )}
        {run.data && !ended && (
          <CancelButton agent={agent} id={id}>
            {wasCancelled(run.data) ? 'Cancelling…' : 'Cancel run'}
          </CancelButton>
        )}
      </DetailHeader>
      <div className="page-body">
        <Loaded query={run}>
          {(history) => <Details agent={agent} id={id} history={history} draft={run.draft} />}
        </Loaded>
      </div>
    </>
  );
}

function Details({ agent, id, history, draft }: RunAddress & { history: RunHistory; draft?: Draft }): ReactNode {
  const { status, input, result, reason, costUsd, source, startedAt, conversation } = summarize(id, history);
  const [{ retryOf, caller }] = history;
  const now = useNow();
  const host = useAgent(agent);
  const end = endOf(history);
  const tokens = history.reduce((sum, event) => sum + ('usage' in event ? (event.usage?.tokens ?? 0) : 0), 0);
  return (
    <div className="sheet">
      <div className="stack">
        <div className="run-facts">
          <RunPill status={status} />
          <Link href={history[0].source === BUILDER_SOURCE ? `/built/-/${agent}` : `/agents/${agent}`}>{agent}</Link>
          <span>
            From {source}
            {caller && ` (${caller})`}, {fullTime(startedAt)}
          </span>
          {source === 'chat' && conversation && !caller && (
            <Link href={chatHref(agent, conversation)}>Conversation</Link>
          )}
          {retryOf && <Link href={`/runs/${agent}/${retryOf}`}>Earlier attempt</Link>}
          <TemporalLink id={id} />
        </div>
        <Figures
          figures={[
            ['Time', durationText(end?.ms ?? now - Date.parse(startedAt))],
            ['Cost', costUsd === null && tokens === 0 && !end ? 'None yet' : costText(costUsd)],
            ['Tool calls', eventsOf(history, 'call_started').length],
            ['Tokens', tokens.toLocaleString()],
          ]}
        />
        {reason && <Notice tone={RUN_LOOKS[status].tone}>{reason}</Notice>}
        {!end && host && <Obstacles agent={host} />}
      </div>
      <Section title="Input">
        <div className="run-text">{input ? <LongText text={input} /> : <p className="muted">None</p>}</div>
      </Section>
      {result && result !== reason && (
        <Section title="Result">
          <div className="run-text">
            <LongText text={result} markdown />
          </div>
        </Section>
      )}
      <Section title="Timeline">
        <Timeline history={history} draft={draft} />
      </Section>
    </div>
  );
}

function TemporalLink({ id }: { id: string }): ReactNode {
  const { data } = useQuery({
    queryKey: ['temporal'],
    queryFn: () => get<{ workflows?: string; none?: string }>('/api/temporal'),
  });
  if (!data?.workflows) return data && <span title={data.none}>No Temporal UI</span>;
  return (
    <a href={`${data.workflows}/${id}`} target="_blank" rel="noopener">
      Open in Temporal <ExternalLink />
    </a>
  );
}
