import './agents.css';
import { Bot, CalendarClock, ExternalLink, FolderOpen, MessageSquare, Webhook } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { Link, useParams } from 'wouter';
import type { AgentView } from '../../domain/agent/presence.ts';
import { DetailHeader, Figures, Section } from '../components/layout.tsx';
import { Loaded } from '../components/loaded.tsx';
import { EmptyState, Notice } from '../components/states.tsx';
import { RelativeTime } from '../components/time.tsx';
import { useAgents } from '../data/agents.ts';
import { RunList, useHistory } from '../runs/run-list.tsx';
import { AgentPill, Doing, Obstacles, PauseButton } from './agent-status.tsx';
import { GrantsSection } from './grants-section.tsx';
import { MemorySection } from './memory-section.tsx';
import { ForgetButton, ReportedRuns } from './reported.tsx';
import { spendOf, today, totalOf } from './usage.ts';

const UsageChart = lazy(() => import('./usage-chart.tsx'));
const WHEN = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });

export default function AgentPage(): ReactNode {
  const name = decodeURIComponent(useParams<{ name: string }>().name);
  const agents = useAgents();
  const agent = agents.data?.find((one) => one.name === name);
  const missing = (
    <EmptyState icon={Bot} title="There is no such agent here">
      It may have been renamed or removed. See <Link href="/agents">all agents</Link>.
    </EmptyState>
  );
  return (
    <>
      <DetailHeader back="/agents" section="Agents" title={name}>
        {agent?.local && (
          <>
            <Link className="button" href={`/chat/${name}`}>
              <MessageSquare /> Chat
            </Link>
            <PauseButton agent={agent} />
          </>
        )}
        {agent?.reporting && <ForgetButton name={name} />}
      </DetailHeader>
      <div className="page-body">
        <Loaded query={agents}>{() => (agent ? <Details agent={agent} /> : missing)}</Loaded>
      </div>
    </>
  );
}

function Details({ agent }: { agent: AgentView }): ReactNode {
  return (
    <div className="sheet">
      <div className="stack">
        <div className="agent-intro">
          <h2>{agent.title}</h2>
          <AgentPill agent={agent} />
          <span className="detail">
            <Doing agent={agent} />
          </span>
          <p className="muted">
            {[agent.role, agent.engine && `${agent.engine} on ${agent.host}`].filter(Boolean).join(' · ')}
          </p>
          {agent.description && <p>{agent.description}</p>}
        </div>
        <Obstacles agent={agent} />
        {!agent.local && agent.lastSeen && <Elsewhere agent={agent} />}
      </div>
      {agent.days.length > 0 && <Record agent={agent} />}
    </div>
  );
}

function Record({ agent }: { agent: AgentView }): ReactNode {
  const { runs, failures } = totalOf(today(agent));
  return (
    <>
      <Figures
        figures={[
          ['Runs today', runs.toLocaleString()],
          ['Failures today', failures.toLocaleString()],
          ['Cost today', spendOf(today(agent))],
          ['Cost in 30 days', spendOf(agent.days)],
        ]}
      />
      <Suspense>
        <UsageChart days={agent.days} />
      </Suspense>
      {agent.reporting && <ReportedRuns name={agent.name} />}
      <Triggers triggers={agent.triggers} />
      {agent.local && <GrantsSection name={agent.name} />}
      {agent.local && <LatestRuns name={agent.name} />}
      {agent.local && <MemorySection name={agent.name} />}
    </>
  );
}

function Elsewhere({ agent: { host, url, reporting } }: { agent: AgentView }): ReactNode {
  const hasPage = url !== undefined && /^https?:\/\//.test(url);
  return (
    <Notice tone="blue" icon={ExternalLink}>
      Its {reporting ? 'run logs' : 'runs'}, chat and memory are on {host}.{' '}
      {hasPage ? (
        <>
          Open <a href={url}>its own page</a>
          {/\/\/(127\.|localhost|\[::1\])/.test(url) && ' from that machine'}.
        </>
      ) : (
        'It serves no page, so use the command line there.'
      )}
    </Notice>
  );
}

function Triggers({ triggers }: Pick<AgentView, 'triggers'>): ReactNode {
  return (
    <Section title="Triggers">
      {triggers.length === 0 ? (
        <p className="nothing">
          It runs only when asked. Add a schedule, a webhook or a watched folder under <code>triggers</code> in its
          agent.yaml.
        </p>
      ) : (
        <ul className="lines boxed">
          {Object.entries(triggers).map(([place, { label, kind, next }]) => {
            const Icon = { webhook: Webhook, watch: FolderOpen }[kind] ?? CalendarClock;
            return (
              <li key={place} className="line trigger">
                <Icon />
                <code>{label}</code>
                {next[0] && (
                  <span className="detail">
                    Next <RelativeTime at={next[0]} />:{' '}
                    {next.map((time) => WHEN.format(new Date(time)).replaceAll(' ', '\u00a0')).join(' · ')}
                  </span>
                )}
              </li>
            );
          })}
        </ul>
      )}
    </Section>
  );
}

function LatestRuns({ name }: { name: string }): ReactNode {
  return (
    <Section title="Latest runs" aside={<Link href={`/runs?agent=${name}`}>All runs</Link>}>
      <Loaded query={useHistory({ agent: name }, 5)}>
        {({ runs }) =>
          runs.length > 0 ? <RunList runs={runs} boxed /> : <p className="nothing">None yet. Start one from Chat.</p>
        }
      </Loaded>
    </Section>
  );
}
