import { useQuery } from '@tanstack/react-query';
import { lazy, type ReactNode, Suspense, useEffect, useState } from 'react';
import { Link } from 'wouter';
import type { AgentView } from '../../domain/agent/presence.ts';
import type { CardSummary } from '../../domain/cards/card.ts';
import { type Feed, happenedAt } from '../../domain/cards/feed.ts';
import { oneLine } from '../../domain/text.ts';
import { AgentList } from '../agents/agent-list.tsx';
import { NoAgents } from '../agents/agent-status.tsx';
import { byDay, spendOf, today, totalOf } from '../agents/usage.ts';
import { TimeLeft, TypeIcon } from '../cards/badges.tsx';
import { Figures, Section } from '../components/layout.tsx';
import { Loaded } from '../components/loaded.tsx';
import { Pill } from '../components/pill.tsx';
import { RelativeTime } from '../components/time.tsx';
import { agentPath, useAgents } from '../data/agents.ts';
import { get } from '../data/api.ts';
import { ON_CARD_CHANGE } from '../data/live-cards.ts';

const UsageChart = lazy(() => import('../agents/usage-chart.tsx'));
const WAITING_SHOWN = 3;
const EARLIER_SHOWN = 8;
const LAST_VISIT = 'home seen';

export default function HomePage(): ReactNode {
  const agents = useAgents();
  const feed = useQuery({ queryKey: [ON_CARD_CHANGE, 'feed'], queryFn: () => get<Feed>(agentPath(undefined, 'feed')) });
  const nothingYet = agents.data?.length === 0 && !feed.data?.news.length && !feed.data?.waitingTotal;
  return (
    <>
      <header className="page-header">
        <h1>Home</h1>
      </header>
      <div className="page-body">
        <Loaded query={agents}>
          {(all) =>
            nothingYet ? (
              <NoAgents />
            ) : (
              <div className="sheet">
                <Today agents={all} />
                <Loaded query={feed}>{(loaded) => <News {...loaded} />}</Loaded>
                <Trouble
                  agents={all.filter(({ hold, problem, online, open }) => hold || problem || (!online && open.queued))}
                />
                <Suspense>
                  <UsageChart days={byDay(all).slice(-30)} />
                </Suspense>
              </div>
            )
          }
        </Loaded>
      </div>
    </>
  );
}

function Today({ agents }: { agents: AgentView[] }): ReactNode {
  const days = agents.flatMap(today);
  const { runs, failures } = totalOf(days);
  return (
    <Figures
      figures={[
        ['Agents online', `${agents.filter(({ online }) => online).length} of ${agents.length}`],
        ['Runs today', runs.toLocaleString()],
        ['Failures today', failures.toLocaleString()],
        ['Cost today', spendOf(days)],
      ]}
    />
  );
}

function News({ waiting, waitingTotal, news }: Feed): ReactNode {
  // Read once, so that what is new stays so for this visit.
  const [seenUpTo] = useState(() => localStorage.getItem(LAST_VISIT) ?? '');
  const latest = news[0] && happenedAt(news[0]);
  useEffect(() => {
    if (latest) localStorage.setItem(LAST_VISIT, latest);
  }, [latest]);
  const fresh = news.filter((card) => happenedAt(card) > seenUpTo);
  const earlier = news.slice(fresh.length, fresh.length + EARLIER_SHOWN);
  const more = waitingTotal > WAITING_SHOWN ? `All ${waitingTotal.toLocaleString()} in the Inbox` : 'Open the Inbox';
  return (
    <>
      {waitingTotal > 0 && (
        <Section title="Waiting for you" aside={<Link href="/inbox">{more}</Link>}>
          <CardLines cards={waiting.slice(0, WAITING_SHOWN)} />
        </Section>
      )}
      <Section title="While you were away" aside={<Link href="/inbox?tab=all">All cards</Link>}>
        {fresh.length > 0 ? (
          <CardLines cards={fresh} />
        ) : (
          <p className="nothing">Nothing new. Milestones, reports, notes and failures will show here.</p>
        )}
      </Section>
      {earlier.length > 0 && (
        <Section title="Earlier">
          <CardLines cards={earlier} />
        </Section>
      )}
    </>
  );
}

function Trouble({ agents }: { agents: AgentView[] }): ReactNode {
  return (
    agents.length > 0 && (
      <Section title="Agents that need a look">
        <AgentList agents={agents} boxed />
      </Section>
    )
  );
}

function CardLines({ cards }: { cards: CardSummary[] }): ReactNode {
  return (
    <ul className="lines boxed">
      {cards.map((card) => (
        <li key={card.id}>
          <Link className="line" href={`/inbox/${card.id}${card.status === 'pending' ? '' : '?tab=all'}`}>
            <TypeIcon type={card.type} />
            <span className="line-main">
              <strong className="truncate">{card.title}</strong>
              <span className="detail truncate">
                {[card.agent, oneLine(card.description, 200)].filter(Boolean).join(' · ')}
              </span>
            </span>
            {card.status === 'expired' && <Pill>Expired</Pill>}
            {card.status === 'pending' && card.expiresAt && <TimeLeft until={card.expiresAt} onlySoon />}
            <span className="detail">
              <RelativeTime at={happenedAt(card)} bare />
            </span>
          </Link>
        </li>
      ))}
    </ul>
  );
}
