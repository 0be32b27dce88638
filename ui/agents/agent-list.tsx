import './agents.css';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { AgentView } from '../../domain/agent/presence.ts';
import { plural } from '../../domain/text.ts';
import { RelativeTime } from '../components/time.tsx';
import { AgentPill, Doing } from './agent-status.tsx';
import { spendOf, today, totalOf } from './usage.ts';

export function AgentList({ agents, boxed }: { agents: AgentView[]; boxed?: boolean }): ReactNode {
  return (
    <ul className={boxed ? 'lines agent-lines boxed' : 'lines agent-lines'}>
      {agents
        .toSorted((a, b) => Number(b.online) - Number(a.online) || a.title.localeCompare(b.title))
        .map((agent) => (
          <li key={agent.name}>
            <AgentLine agent={agent} />
          </li>
        ))}
    </ul>
  );
}

function AgentLine({ agent }: { agent: AgentView }): ReactNode {
  const { runs, failures } = totalOf(today(agent));
  const [next] = agent.triggers.flatMap((trigger) => trigger.next).sort();
  return (
    <Link className="line" href={`/agents/${encodeURIComponent(agent.name)}`}>
      <span className="avatar" aria-hidden>
        {[...agent.title][0]}
      </span>
      <span className="line-main">
        <span className="truncate">
          <strong>{agent.title}</strong> <span className="muted">{agent.role}</span>
        </span>
        <span className="detail truncate">
          <Doing agent={agent} />
          {!agent.local && agent.lastSeen && ` · on ${agent.host}`}
          {next && !agent.hold && (
            <>
              {' · next run '}
              <RelativeTime at={next} />
            </>
          )}
        </span>
      </span>
      <span className="agent-today detail">
        {runs > 0 ? `${plural(runs, 'run')} today` : 'No runs today'}
        {failures > 0 && <span className="agent-failures">{failures} failed</span>}
        {runs > 0 && <span>{spendOf(today(agent))}</span>}
      </span>
      <span className="agent-pill">
        <AgentPill agent={agent} />
      </span>
    </Link>
  );
}
